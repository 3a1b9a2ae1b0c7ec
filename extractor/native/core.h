/* What the parts of the core share. `core.pyi` is their interface to Python. */
#pragma once

#include "python_abi.h"

#define NONE (&_Py_NoneStruct)
#define TRUE (&_Py_TrueStruct)
#define FALSE (&_Py_FalseStruct)

static inline Object *hold(void *object) {
    ((Object *)object)->references++;
    return object;
}

static inline void drop(void *object) {
    if (object && --((Object *)object)->references == 0) _Py_Dealloc(object);
}

static inline Object *boolean(bool truth) { return hold(truth ? TRUE : FALSE); }

/* Each of these says whether all is well, and has set Python's error if not. */

static inline bool expect(Object *object, Object *type) {
    if (object->type == type) return true;
    PyErr_Format(PyExc_TypeError, "expected %R, got %R", type, object->type);
    return false;
}

static inline bool takes(Size given, Size fewest, Size most) {
    if (fewest <= given && given <= most) return true;
    PyErr_Format(PyExc_TypeError, "expected %zd to %zd arguments, got %zd", fewest, most, given);
    return false;
}

static inline bool to_int(Object *object, int32_t *number) {
    long found = PyLong_AsLong(object);
    if (found == -1 && PyErr_Occurred()) return false;
    *number = (int32_t)found;
    if (*number == found) return true;
    PyErr_Format(PyExc_ValueError, "%ld does not fit in 32 bits", found);
    return false;
}

/* Append a new reference, which may be the NULL of a failure, and give it up. */
static inline bool append(Object *list, Object *item) {
    bool is_done = item && PyList_Append(list, item) == 0;
    drop(item);
    return is_done;
}

/* The same for the two items of a new tuple. */
static inline Object *pair(Object *first, Object *second) {
    Object *both = first && second ? PyTuple_Pack(2, first, second) : NULL;
    drop(first), drop(second);
    return both;
}

/* New bytes, and where to write them. */
Object *new_bytes(size_t size, void *content);

/* An array that grows. */
#define Array(Item)                                                                                \
    struct {                                                                                       \
        Item *at;                                                                                  \
        uint32_t count, room;                                                                      \
    }
bool make_room(void *items, uint32_t *room, size_t wanted, size_t item_size);
#define reserve(array, wanted)                                                                     \
    ((wanted) <= (array).room || make_room(&(array).at, &(array).room, wanted, sizeof *(array).at))
#define push(array, ...)                                                                           \
    (reserve(array, (size_t)(array).count + 1) &&                                                  \
     ((array).at[(array).count] = (__VA_ARGS__), ++(array).count))
typedef Array(int32_t) Numbers;

/* How many of some ascending numbers are at most `limit`. */
static inline uint32_t count_up_to(const Numbers *numbers, int32_t limit) {
    uint32_t low = 0, high = numbers->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (limit < numbers->at[middle]) high = middle;
        else low = middle + 1;
    }
    return low;
}

/* The method that lets a type take type arguments. */
#define GENERIC {"__class_getitem__", Py_GenericAlias, TAKES_ONE | OF_THE_CLASS}

/* The end of every `dealloc`. */
void free_object(void *object);

extern Object *RawGrammarType, *RawTreeType;
