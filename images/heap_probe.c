/* Counts malloc's callers across a whole process tree. Loaded with LD_PRELOAD; glibc only.
 *
 * The counters live in a file that every process maps, so nothing depends on a process
 * reporting at exit. glibc's own libmemusage does, and misses workers that leave by _exit.
 *
 * Each process holds a robust mutex for as long as it lives. The kernel marks it when the
 * process dies or calls exec, however that happens; its bytes then leave the total.
 *
 * An allocator of the tool's own gets its memory from mmap, which glibc's calls by another
 * name. So what passes through mmap here tells the agent that malloc may not be the whole heap.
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
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime_limits.h"

#define MOST_PROCESSES 4096
#define LEAST_OWN_HEAP (1 << 20)
#define OWNER_DIED 0x40000000
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define ADD(place, value) __atomic_add_fetch(&(place), value, __ATOMIC_RELAXED)
#define SWAP(place, old, new) __sync_bool_compare_and_swap(&(place), old, new)

enum { FREE, BUSY, ALIVE };

/* jobs/agent/counters.py reads these three by their layout, and makes the file 1 MiB long. */
struct process {
    int64_t state, pid, bytes, peak, maps_a_heap;
    pthread_mutex_t life;
} __attribute__((aligned(128)));

struct farewell {
    int64_t pid, peak, others, highest_rss, file_rss;
};

static struct {
    int64_t memory_limit, peak, allocations, total, alive, highest, farewell_count;
    struct process processes[MOST_PROCESSES];
    struct farewell farewells[MOST_PROCESSES];
} *shared;
static struct process *self;
static int64_t mapped_bytes, first_pid;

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
            return;
        place->pid = getpid();
        place->bytes = place->peak = 0;
        place->maps_a_heap = mapped_bytes >= LEAST_OWN_HEAP;
        raise_to(&shared->highest, i + 1);
        ADD(shared->alive, 1);
        STORE(place->state, ALIVE);
        self = place;
        return;
    }
}

void *mmap(void *place, size_t size, int access, int flags, int file, off_t offset) {
    int is_heap = flags & MAP_ANONYMOUS && !(flags & MAP_STACK);
    if (is_heap && ADD(mapped_bytes, size) >= LEAST_OWN_HEAP && self)
        self->maps_a_heap = 1;
    return (void *)syscall(SYS_mmap, place, size, access, flags, file, offset);
}

void *mmap64(void *place, size_t size, int access, int flags, int file, off64_t offset) {
    return mmap(place, size, access, flags, file, offset);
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
            limit_runtimes(shared->memory_limit);
            first_pid = getpid();
            join();
            pthread_atfork(NULL, NULL, join);
        }
    }
    errno = saved;
}

static int64_t size_in(const char *status, const char *name) {
    const char *line = strstr(status, name);
    return line ? 1024 * (int64_t)atoi(line + strlen(name)) : 0;
}

/* The agent samples anonymous memory, so it misses the last moments, and a brief process whole. */
__attribute__((destructor)) static void say_farewell(void) {
    if (!self || !self->maps_a_heap || getpid() != first_pid)
        return;
    char status[4096] = "";
    int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    int64_t place = read(file, status, sizeof status - 1) > 0 ? ADD(shared->farewell_count, 1) : 0;
    close(file);
    forget_the_dead();
    if (place && place <= MOST_PROCESSES)
        shared->farewells[place - 1] = (struct farewell){
            first_pid, self->peak, LOAD(shared->total) - self->bytes,
            size_in(status, "VmHWM:"), size_in(status, "RssFile:")};
}

static void *gained(void *block) {
    if (block && self) {
        int64_t size = malloc_usable_size(block);
        ADD(shared->allocations, 1);
        raise_to(&self->peak, ADD(self->bytes, size));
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
