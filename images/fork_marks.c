/* Makes cachegrind's counts add up over a process tree. Loaded with LD_PRELOAD; glibc only.
 *
 * cachegrind writes a process's count when it exits. So a forked child reports its parent's
 * past as its own, and what a process did before exec is never reported. At both moments this
 * makes a twin that exits at once, whose report is the count so far. An empty file named
 * KIND.PID.TWIN tells jobs/agent/cachegrind.py what that report means.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[PATH_MAX];
/* A child of vfork or posix_spawn runs no fork handler. All that it does is exec. */
static pid_t counted;
static int (*search_and_exec)(const char *, char *const[], char *const[]);

static void mark(const char *kind, pid_t twin) {
    char path[PATH_MAX + 64];
    sprintf(path, "%s/%s.%d.%d", folder, kind, getpid(), twin);
    close(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
}

/* It sends no signal as it ends, so the tool never learns of it. */
static pid_t make_twin(void) {
    pid_t twin = syscall(SYS_clone, 0, 0, 0, 0, 0);
    if (!twin)
        _exit(0);
    while (twin > 0 && waitpid(twin, NULL, __WCLONE) < 0 && errno == EINTR)
        ;
    return twin;
}

static void after_fork(void) {
    counted = getpid();
    mark("fork", make_twin());
}

static int run(const char *program, char *const words[], char *const variables[], int searches) {
    pid_t twin = 0;
    if (counted == getpid() && (searches || !access(program, X_OK)))
        mark("exec", twin = make_twin());
    searches ? search_and_exec(program, words, variables)
             : syscall(SYS_execve, program, words, variables);
    int cause = errno;
    if (twin)
        mark("void", twin);
    errno = cause;
    return -1;
}

int execve(const char *path, char *const words[], char *const variables[]) {
    return run(path, words, variables, 0);
}
int execvpe(const char *name, char *const words[], char *const variables[]) {
    return run(name, words, variables, 1);
}
int execv(const char *path, char *const words[]) { return run(path, words, environ, 0); }
int execvp(const char *name, char *const words[]) { return run(name, words, environ, 1); }

__attribute__((constructor)) static void start(void) {
    search_and_exec = dlsym(RTLD_NEXT, "execvpe");
    const char *place = getenv("THRICE_COUNTS");
    /* valgrind's own launcher loads this too. */
    if (!place || !strstr(getenv("LD_PRELOAD") ?: "", "vgpreload"))
        return;
    strncpy(folder, place, sizeof folder - 1);
    counted = getpid();
    mark("start", 0);
    pthread_atfork(NULL, NULL, after_fork);
}
