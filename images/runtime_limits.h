/* Tells a JVM and Node the job's memory limit, which the agent gave to the probe.
 *
 * Both read it from the cgroup where they can, and then this changes nothing. They cannot in a
 * process sandbox. On cgroup v2 an older Node cannot, nor a JVM that looks for the memory
 * controller in /proc/cgroups, where Linux need not list it since 6.12.
 */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From this version on, a JVM warns of MaxRAM on the tool's standard output. */
#define JAVA_WITHOUT_MAX_RAM 26

extern void node_module_register(void *) __attribute__((weak));

static long long memory_limit;

static void limit_runtimes(int64_t limit) {
    memory_limit = limit;
    const char *given = getenv("NODE_OPTIONS") ?: "";
    if (!limit || !node_module_register || strstr(given, "max-old-space-size"))
        return;
    /* Half is what Node takes of a limit that it sees. The tool's own flags come later, and win. */
    char options[strlen(given) + 64];
    sprintf(options, "--max-old-space-size=%lld %s", memory_limit >> 21, given);
    setenv("NODE_OPTIONS", options, 1);
}

/* Every JDK program starts here. A JVM announces options from its environment on standard error. */
int JLI_Launch(int count, char **words, int tool_count, const char **tool_words, int class_count,
               const char **classes, const char *version, const char *short_version,
               const char *program, const char *launcher, unsigned char is_tool,
               unsigned char wildcards, unsigned char windowed, int32_t policy) {
    char option[64], *with_limit[count + 2];
    const char *given = getenv("JAVA_TOOL_OPTIONS") ?: "";
    if (memory_limit && atoi(version) < JAVA_WITHOUT_MAX_RAM && !strstr(given, "MaxRAM=")) {
        sprintf(option, "%s-XX:MaxRAM=%lld", is_tool ? "-J" : "", memory_limit);
        with_limit[0] = words[0];
        with_limit[1] = option;
        memcpy(with_limit + 2, words + 1, (count - 1) * sizeof *words);
        with_limit[++count] = NULL;
        words = with_limit;
    }
    __typeof__(JLI_Launch) *launch = dlsym(RTLD_NEXT, "JLI_Launch");
    return launch(count, words, tool_count, tool_words, class_count, classes, version,
                  short_version, program, launcher, is_tool, wildcards, windowed, policy);
}
