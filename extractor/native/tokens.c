/* The tokens of code that has no comments and no strings, for `reading/flow/reader.py`. */

#include "core.h"

typedef struct {
    Object head;
    Object *code;
    /* It ends in a NUL, which no token holds. */
    char *text;
    Size size, at;
} Tokens;

static bool is_digit(uint8_t it) { return '0' <= it && it <= '9'; }

static bool is_in_number(uint8_t it) {
    return is_digit(it) || it == '_' || ('a' <= (it | 32) && (it | 32) <= 'z');
}

static bool is_in_name(uint8_t it) { return is_in_number(it) || it == '$' || it > 127; }

static bool is_sign(uint8_t it) { return it && memchr("-+*/%&|^~<>=", it, 12); }

static bool is_equals(uint8_t it) { return it == '='; }

static const char *past(const char *at, bool (*fits)(uint8_t)) {
    while (fits(*at)) at++;
    return at;
}

/* Where the token that starts here ends. That is here too, if none does. */
static const char *end_of(const char *at, char before) {
    if (is_digit(*at)) {
        at = past(at, is_in_number);
        return *at == '.' && is_digit(at[1]) ? past(at + 1, is_in_number) : at;
    }
    if (is_in_name(*at)) return past(at, is_in_name);
    if (*at == '.') return at + (at[1] != '.' ? 1 : at[2] == '.' || at[2] == '<' ? 3 : 2);
    /* A `?` or `!` that only unwraps is no token. */
    if (*at == '!') return at[1] == '=' ? past(at + 1, is_equals) : at;
    if (*at == '?' && at[1] == '?') return at + 2 + (at[2] == '=');
    if (*at == '?') return at + (before == ' ' || ('\t' <= before && before <= '\r'));
    /* Bytes 1 to 3 are brackets that the reader writes. */
    return memchr("(),;:{}[]\\\1\2\3", *at, 13) ? at + 1 : past(at, is_sign);
}

static Object *next(Tokens *tokens) {
    for (Size at = tokens->at; at < tokens->size; at++) {
        const char *start = tokens->text + at;
        Size length = *start == ' ' ? 0 : end_of(start, at ? start[-1] : 0) - start;
        if (!length) continue;
        tokens->at = at + length;
        return pair(PyLong_FromLong(at), PyBytes_FromStringAndSize(start, length));
    }
    return NULL;
}

static Object *tokens_new(Object *type, Object *arguments, Object *keywords) {
    Object *code;
    if (!PyArg_ParseTuple(arguments, "O!", &PyBytes_Type, &code)) return NULL;
    Tokens *tokens = (Tokens *)PyType_GenericAlloc(type, 0);
    if (tokens) PyBytes_AsStringAndSize(tokens->code = hold(code), &tokens->text, &tokens->size);
    return (Object *)tokens;
}

static void tokens_dealloc(Tokens *tokens) {
    drop(tokens->code);
    free_object(tokens);
}

TypeSpec tokens_spec = {
    "thrice.extractor.native.core.Tokens",
    sizeof(Tokens),
    0,
    IMMUTABLE,
    (Slot[]){
        {SLOT_NEW, tokens_new},
        {SLOT_DEALLOC, tokens_dealloc},
        {SLOT_ITER, PyObject_SelfIter},
        {SLOT_NEXT, next},
        {0},
    },
};
