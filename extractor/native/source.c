/* A file's text: that of a node, and the line of an offset. */

#include "source.h"

Object *SourceType;

Object *text_between(const Source *source, int32_t start, int32_t end) {
    if (end > source->size) end = source->size;
    if (start < 0 || start >= end) return PyBytes_FromStringAndSize("", 0);
    return PyBytes_FromStringAndSize(source->text + start, end - start);
}

static Object *text(Source *source, Node *node) {
    if (!expect(&node->head, NodeType)) return NULL;
    return text_between(source, node->entry->start, node->entry->end);
}

static Object *string(Source *source, Node *node) {
    if (!expect(&node->head, NodeType)) return NULL;
    Size start = node->entry->start, end = node->entry->end;
    if (end > source->size) end = source->size;
    if (start >= end) return PyUnicode_InternFromString("");
    return PyUnicode_DecodeUTF8(source->text + start, end - start, "replace");
}

static Object *claim(Source *source, Node *node) {
    if (!expect(&node->head, NodeType)) return NULL;
    if (!source->claimed) return PyErr_Format(PyExc_ValueError, "it has no text yet");
    if (PySet_Add(source->claimed, node->start_byte) < 0) return NULL;
    int32_t start = node->entry->start;
    char first = start < source->size ? source->text[start] : 0;
    bool is_quoted = first == '"' || first == '\'';
    return text_between(source, start + is_quoted, node->entry->end - is_quoted);
}

static Object *has_any(Source *source, Object **arguments, Size count) {
    int32_t start = 0;
    if (!takes(count, 1, 2) || !expect(arguments[0], &PyTuple_Type) ||
        (count == 2 && !to_int(arguments[1], &start)))
        return NULL;
    bool is_inside = source->text && 0 <= start && start <= source->size;
    for (Size at = 0; is_inside && at < PyTuple_Size(arguments[0]); at++) {
        char *wanted;
        if (PyBytes_AsStringAndSize(PyTuple_GetItem(arguments[0], at), &wanted, NULL) < 0)
            return NULL;
        if (strstr(source->text + start, wanted)) return hold(TRUE);
    }
    return hold(FALSE);
}

static Object *line(Source *source, Object *given) {
    long offset = PyLong_AsLong(given);
    if (offset == -1 && PyErr_Occurred()) return NULL;
    return PyLong_FromLong(line_at(source, offset < 0              ? 0
                                           : offset < source->size ? offset
                                                                   : source->size));
}

static Object *line_span(Source *source, Object *given) {
    int32_t number;
    if (!to_int(given, &number)) return NULL;
    const Numbers *starts = &source->line_starts;
    if (number < 1 || (uint32_t)number > starts->count + 1)
        return PyErr_Format(PyExc_IndexError, "there is no line %d", number);
    long end = (uint32_t)number > starts->count ? source->size : starts->at[number - 1];
    return pair(PyLong_FromLong(number > 1 ? starts->at[number - 2] : 0), PyLong_FromLong(end));
}

static int source_init(Source *source, Object *arguments, Object *keywords) {
    Object *bytes;
    if (!PyArg_ParseTuple(arguments, "O!", &PyBytes_Type, &bytes)) return -1;
    if (source->source) return PyErr_Format(PyExc_ValueError, "it has a text already"), -1;
    source->source = hold(bytes);
    PyBytes_AsStringAndSize(bytes, &source->text, &source->size);
    if (!(source->claimed = PySet_New(NULL))) return -1;
    const char *start = source->text, *last = start + source->size - 1;
    for (const char *at = start; at < last && (at = memchr(at, '\n', last - at));)
        if (!push(source->line_starts, ++at - start)) return -1;
    return 0;
}

static void source_dealloc(Source *source) {
    PyMem_Free(source->line_starts.at);
    drop(source->source), drop(source->claimed);
    free_object(source);
}

static Member members[] = {
    {"source", HOLDS_OBJECT, offsetof(Source, source), true},
    {"claimed", HOLDS_OBJECT, offsetof(Source, claimed), true},
    {0},
};

static Method methods[] = {
    {"text", text, TAKES_ONE},
    {"string", string, TAKES_ONE},
    {"claim", claim, TAKES_ONE},
    {"has_any", has_any, TAKES_SEVERAL},
    {"line", line, TAKES_ONE},
    {"line_span", line_span, TAKES_ONE},
    {0},
};

TypeSpec source_spec = {
    "thrice.extractor.native.core.Source",
    sizeof(Source),
    0,
    IMMUTABLE | BASE_CLASS,
    (Slot[]){
        {SLOT_NEW, PyType_GenericNew},
        {SLOT_INIT, source_init},
        {SLOT_DEALLOC, source_dealloc},
        {SLOT_MEMBERS, members},
        {SLOT_METHODS, methods},
        {0},
    },
};
