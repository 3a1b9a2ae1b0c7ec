/* Like the other programs here: holds as many MiB as it is told, and then makes 300 of garbage. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MIB (1 << 20)

static char *volatile block;

int main(int count, char **words) {
    int held = atoi(words[1]);
    for (int i = 0; i < held + 300; i++) {
        block = memset(malloc(MIB), 1, MIB);
        if (i >= held)
            free(block);
    }
    usleep(200000); /* A static child is only seen by sampling. */
    puts("held");
    fputs("and done\n", stderr);
}
