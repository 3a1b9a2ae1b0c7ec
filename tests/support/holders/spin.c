/* Each argument is a step: a number of millions of turns, "fork", "miss" or "exec". */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((noinline)) static void spin(long turns) {
    for (volatile long turn = 0; turn < turns; turn++)
        ;
}

int main(int count, char **words) {
    for (int i = 1; i < count; i++) {
        if (!strcmp(words[i], "fork") && fork()) {
            wait(NULL);
            return 0;
        }
        if (!strcmp(words[i], "miss")) {
            pid_t child;
            posix_spawnp(&child, "no-such-program", NULL, NULL, words, NULL);
            wait(NULL);
            execvp("no-such-program", words);
        }
        if (!strcmp(words[i], "exec")) {
            words[i] = words[0];
            execv(words[0], words + i);
        }
        spin(1e6 * atof(words[i]));
    }
    puts("spun");
}
