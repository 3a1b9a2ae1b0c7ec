/* What the core uses of Python's stable ABI, as of 3.11.
 *
 * It is declared here so that building needs no Python headers, which Debian packages apart, and so
 * that one binary serves every later Python.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)

typedef ptrdiff_t Size;

typedef struct Object {
    Size references;
    struct Object *type;
} Object;

typedef struct {
    const char *name;
    void *function;
    int convention;
    const char *doc;
} Method;
enum { TAKES_NOTHING = 0x4, TAKES_ONE = 0x8, OF_THE_CLASS = 0x10, TAKES_SEVERAL = 0x80 };

typedef struct {
    const char *name;
    int holds;
    Size offset;
    int is_read_only;
    const char *doc;
} Member;
enum { HOLDS_INT = 1, HOLDS_OBJECT = 16 };

typedef struct {
    const char *name;
    void *get, *set;
    const char *doc;
    void *argument;
} Property;

typedef struct {
    int number;
    void *value;
} Slot;
enum {
    SLOT_DEALLOC = 52,
    SLOT_INIT = 60,
    SLOT_ITER = 62,
    SLOT_NEXT = 63,
    SLOT_METHODS = 64,
    SLOT_NEW = 65,
    SLOT_MEMBERS = 72,
    SLOT_PROPERTIES = 73,
    SLOT_FREE = 74,
};

typedef struct {
    const char *name;
    int size, item_size;
    unsigned flags;
    Slot *slots;
} TypeSpec;
enum { NO_CONSTRUCTOR = 1 << 7, IMMUTABLE = 1 << 8, BASE_CLASS = 1 << 10 };

typedef struct {
    Object head;
    void *init;
    Size index;
    Object *copy;
    const char *name, *doc;
    Size state_size;
    Method *functions;
    void *slots, *traverse, *clear, *free;
} ModuleSpec;
enum { STABLE_ABI = 3 };

extern Object _Py_NoneStruct, _Py_TrueStruct, _Py_FalseStruct;
extern Object PyBytes_Type, PyDict_Type, PyList_Type, PySet_Type, PyTuple_Type;
extern Object *PyExc_ImportError, *PyExc_IndexError, *PyExc_TypeError, *PyExc_ValueError;

Object *PyModule_Create2(ModuleSpec *, int);
int PyModule_AddType(Object *, Object *);
Object *PyImport_ImportModule(const char *);
Object *PyType_FromSpec(TypeSpec *);
void *PyType_GetSlot(Object *, int);
Object *Py_GenericAlias(Object *, Object *);
Object *PyType_GenericAlloc(Object *, Size);
Object *PyType_GenericNew(Object *, Object *, Object *);
int PyArg_ParseTuple(Object *, const char *, ...);

void *PyMem_Calloc(size_t, size_t);
void *PyMem_Realloc(void *, size_t);
void PyMem_Free(void *);
void *PyObject_Malloc(size_t);
void PyObject_Free(void *);
Object *PyObject_Init(Object *, Object *);
void _Py_Dealloc(Object *);

Object *PyErr_Occurred(void);
Object *PyErr_NoMemory(void);
Object *PyErr_Format(Object *, const char *, ...);

Object *PyObject_GetAttr(Object *, Object *);
Object *PyObject_GetAttrString(Object *, const char *);
Object *PyObject_CallFunctionObjArgs(Object *, ...);
Object *PyObject_CallMethodObjArgs(Object *, Object *, ...);
Object *PyObject_SelfIter(Object *);
int PyObject_IsTrue(Object *);
int PyObject_RichCompareBool(Object *, Object *, int);
enum { EQUAL = 2 };

Object *PyLong_FromLong(long);
long PyLong_AsLong(Object *);
Object *PyBytes_FromStringAndSize(const char *, Size);
int PyBytes_AsStringAndSize(Object *, char **, Size *);
Object *PyUnicode_InternFromString(const char *);
Object *PyUnicode_DecodeUTF8(const char *, Size, const char *);
int PyUnicode_CompareWithASCIIString(Object *, const char *);

Object *PyTuple_New(Size);
Object *PyTuple_Pack(Size, ...);
Size PyTuple_Size(Object *);
Object *PyTuple_GetItem(Object *, Size);
int PyTuple_SetItem(Object *, Size, Object *);
Object *PyList_New(Size);
Size PyList_Size(Object *);
Object *PyList_GetItem(Object *, Size);
int PyList_SetItem(Object *, Size, Object *);
int PyList_Append(Object *, Object *);
Object *PyDict_New(void);
Object *PyDict_GetItemWithError(Object *, Object *);
int PyDict_SetItem(Object *, Object *, Object *);
Object *PySet_New(Object *);
int PySet_Add(Object *, Object *);
int PySet_Contains(Object *, Object *);

/* The C library's, which every Python has loaded. */
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
int strcmp(const char *, const char *);
void *memchr(const void *, int, size_t);
char *strstr(const char *, const char *);
int getpagesize(void);
int madvise(void *, size_t, int);
enum { NOT_NEEDED = 4 };
/* Only glibc has it. */
__attribute__((weak)) int malloc_trim(size_t);

#pragma GCC visibility pop
