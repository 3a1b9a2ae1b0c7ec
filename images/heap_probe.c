/* Counts malloc's callers across a whole process tree. Loaded with LD_PRELOAD; glibc only.
 *
 * The counters live in a file that every process maps, so nothing depends on a process
 * reporting at exit. glibc's own libmemusage does, and misses workers that leave by _exit.
 *
 * Each process holds a robust mutex for as long as it lives. The kernel marks it when the
 * process dies or calls exec, however that happens; its bytes then leave the total.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_PROCESSES 4096
#define OWNER_DIED 0x40000000
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define ADD(place, value) __atomic_add_fetch(&(place), value, __ATOMIC_RELAXED)
#define SWAP(place, old, new) __sync_bool_compare_and_swap(&(place), old, new)

enum { FREE, BUSY, ALIVE };

struct process {
    pthread_mutex_t life;
    int64_t bytes;
    int64_t state;
} __attribute__((aligned(64)));

/* The agent reads the first three fields, and makes the file 1 MiB long. */
static struct {
    int64_t peak, allocations, uncounted_processes;
    int64_t total, alive, highest;
    struct process processes[MOST_PROCESSES];
} *shared;
static struct process *self;

_Static_assert(sizeof *shared <= 1 << 20, "the counters must fit their file");

extern void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_valloc(size_t);
extern void *__libc_realloc(void *, size_t), *__libc_memalign(size_t, size_t);
extern void *__libc_pvalloc(size_t), __libc_free(void *);

static void raise_to(int64_t *place, int64_t value) {
    for (int64_t seen = LOAD(*place); seen < value && !SWAP(*place, seen, value);)
        seen = LOAD(*place);
}

static int has_died(struct process *process) {
    return LOAD(process->life.__data.__lock) & OWNER_DIED;
}

static void forget_the_dead(void) {
    for (int64_t i = 0, end = LOAD(shared->highest); i < end; i++) {
        struct process *other = &shared->processes[i];
        if (LOAD(other->state) != ALIVE || !has_died(other) || !SWAP(other->state, ALIVE, BUSY))
            continue;
        if (!has_died(other)) { /* a new process took the place since we looked */
            STORE(other->state, ALIVE);
            continue;
        }
        ADD(shared->total, -LOAD(other->bytes));
        ADD(shared->alive, -1);
        STORE(other->state, FREE);
    }
}

/* A forked child starts from zero: what it inherited is counted once, in its parent. */
static void join(void) {
    self = NULL;
    forget_the_dead();
    for (int i = 0; i < MOST_PROCESSES; i++) {
        struct process *place = &shared->processes[i];
        if (!SWAP(place->state, FREE, BUSY))
            continue;
        pthread_mutexattr_t robust;
        pthread_mutexattr_init(&robust);
        pthread_mutexattr_setpshared(&robust, PTHREAD_PROCESS_SHARED);
        pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
        if (pthread_mutex_init(&place->life, &robust) || pthread_mutex_lock(&place->life))
            break;
        place->bytes = 0;
        raise_to(&shared->highest, i + 1);
        ADD(shared->alive, 1);
        STORE(place->state, ALIVE);
        self = place;
        return;
    }
    ADD(shared->uncounted_processes, 1);
}

__attribute__((constructor)) static void start(void) {
    int saved = errno;
    const char *path = getenv("THRICE_HEAP_COUNTERS");
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file >= 0) {
        void *mapped = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        close(file);
        if (mapped != MAP_FAILED) {
            shared = mapped;
            join();
            pthread_atfork(NULL, NULL, join);
        }
    }
    errno = saved;
}

static void *gained(void *block) {
    if (block && self) {
        int64_t size = malloc_usable_size(block);
        ADD(shared->allocations, 1);
        ADD(self->bytes, size);
        if (ADD(shared->total, size) > LOAD(shared->peak)) {
            if (LOAD(shared->alive) > 1)
                forget_the_dead();
            raise_to(&shared->peak, LOAD(shared->total));
        }
    }
    return block;
}

static void lost(int64_t size) {
    if (size && self) {
        int64_t left = ADD(self->bytes, -size);
        if (left < 0) { /* an inherited block, which the parent still holds */
            int64_t excess = -left < size ? -left : size;
            ADD(self->bytes, excess);
            size -= excess;
        }
        ADD(shared->total, -size);
    }
}

void *malloc(size_t size) { return gained(__libc_malloc(size)); }
void *calloc(size_t count, size_t size) { return gained(__libc_calloc(count, size)); }
void *valloc(size_t size) { return gained(__libc_valloc(size)); }
void *pvalloc(size_t size) { return gained(__libc_pvalloc(size)); }
void *memalign(size_t alignment, size_t size) { return gained(__libc_memalign(alignment, size)); }
void *aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }

int posix_memalign(void **result, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || alignment & (alignment - 1))
        return EINVAL;
    void *block = memalign(alignment, size);
    if (block)
        *result = block;
    return block ? 0 : ENOMEM;
}

void free(void *block) {
    lost(malloc_usable_size(block));
    __libc_free(block);
}

void *realloc(void *block, size_t size) {
    int64_t before = malloc_usable_size(block);
    void *moved = __libc_realloc(block, size);
    if (moved || !size)
        lost(before);
    return gained(moved);
}
