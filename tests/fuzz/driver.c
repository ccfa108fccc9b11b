/* Stands in for libFuzzer, with any compiler: fuzz_TARGET ROUNDS SEED FILE...
 *
 * It runs each file as it is, and then ROUNDS blind mutations of it. Every run has its own process, so that
 * one call finds many faults. Each input that fails is saved in the current folder. */
#include "tests/fuzz/target.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE = 20 }; /* seconds of CPU time, after which a run counts as a hang */

/* For targets with no mutator of their own: overwrites a byte, repeats a stretch, or cuts one out. */
__attribute__((weak)) size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);

    for (uint32_t count = 1 + seed % 3; count && size; count--) {
        size_t start = g_rand_int(random) % size;
        size_t length = 1 + g_rand_int(random) % MIN(size - start, 16);
        uint32_t choice = g_rand_int(random) % 4;

        if (choice < 2) {
            data[start] = choice ? (uint8_t)g_rand_int(random) : data[g_rand_int(random) % size];
        } else if (choice == 2 && size + length <= room) {
            memmove(data + start + length, data + start, size - start);
            size += length;
        } else {
            memmove(data + start, data + start + length, size - start - length);
            size -= length;
        }
    }
    return size;
}

static bool passes(const uint8_t *data, size_t size)
{
    pid_t child = fork();
    int status = -1;

    if (child == 0) {
        setrlimit(RLIMIT_CPU, &(struct rlimit){ PATIENCE, PATIENCE + 1 });
        _exit(LLVMFuzzerTestOneInput(data, size));
    }
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool try_input(const char *path, unsigned seed, const uint8_t *data, size_t size)
{
    if (passes(data, size))
        return true;

    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *name = g_strdup_printf("crash-%u-%s", seed, base);
    (void)fprintf(
        stderr, "%s %s\n",
        g_file_set_contents(name, (const char *)data, (gssize)size, NULL) ? "saved" : "could not save", name);
    return false;
}

static bool try_file(const char *path, unsigned rounds, unsigned first_seed)
{
    g_autofree char *original = NULL;
    size_t size = 0;

    if (!g_file_get_contents(path, &original, &size, NULL)) {
        (void)fprintf(stderr, "cannot read %s\n", path);
        return false;
    }
    if (!try_input(path, 0, (const uint8_t *)original, size))
        return false;

    size_t room = 2 * size + 4096;
    g_autofree uint8_t *data = g_malloc(room);
    bool all_pass = true;
    for (unsigned seed = first_seed; seed < first_seed + rounds; seed++) {
        memcpy(data, original, size);
        all_pass &=
            try_input(path, seed, data, LLVMFuzzerCustomMutator(data, size, room, seed + (unsigned)size));
    }
    return all_pass;
}

int main(int count, char **arguments)
{
    guint64 rounds = 0;
    guint64 seed = 0;
    bool all_pass = true;

    if (count < 4 || !g_ascii_string_to_unsigned(arguments[1], 10, 0, INT32_MAX, &rounds, NULL) ||
        !g_ascii_string_to_unsigned(arguments[2], 10, 0, INT32_MAX, &seed, NULL)) {
        (void)fprintf(stderr, "usage: %s ROUNDS SEED FILE...\n", arguments[0]);
        return 2;
    }
    for (int i = 3; i < count; i++)
        all_pass &= try_file(arguments[i], (unsigned)rounds, (unsigned)seed);
    return !all_pass;
}
