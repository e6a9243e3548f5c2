/* An LD_PRELOAD library that counts the calls by which a process changes files, and fails the ones that it is told to.
   CONTROL (a file that holds a `struct control`) and LIBRARY (this one) are paths, defined when it is compiled. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static struct control { int calls, first, last, error; } *control;

__attribute__((constructor)) static void attach(void) {
    int file = open(CONTROL, O_RDWR);
    control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
}

static int fails(void) {
    int call = __atomic_add_fetch(&control->calls, 1, __ATOMIC_SEQ_CST);
    if (call < control->first || call > control->last) return 0;
    errno = control->error;
    return 1;
}

/* Sockets, pipes and the log go on working. */
static int on_disk(int file) {
    struct stat found;
    return control && file > 2 && !fstat(file, &found) && (S_ISREG(found.st_mode) || S_ISDIR(found.st_mode));
}

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

ssize_t write(int file, const void *data, size_t size) {
    return on_disk(file) && fails() ? -1 : REAL(write)(file, data, size);
}
ssize_t pwrite64(int file, const void *data, size_t size, off64_t at) {
    return on_disk(file) && fails() ? -1 : REAL(pwrite64)(file, data, size, at);
}
int ftruncate64(int file, off64_t size) { return on_disk(file) && fails() ? -1 : REAL(ftruncate64)(file, size); }
int fsync(int file) { return on_disk(file) && fails() ? -1 : REAL(fsync)(file); }
int fdatasync(int file) { return on_disk(file) && fails() ? -1 : REAL(fdatasync)(file); }
int unlink(const char *path) { return fails() ? -1 : REAL(unlink)(path); }
int rename(const char *from, const char *to) { return fails() ? -1 : REAL(rename)(from, to); }
int symlink(const char *target, const char *path) { return fails() ? -1 : REAL(symlink)(target, path); }

/* The daemon gives each of its images a new environment, which would leave this library out. */
int execve(const char *path, char *const arguments[], char *const environment[]) {
    int count = 0;
    while (environment[count]) count++;
    char *extended[count + 2];
    extended[0] = "LD_PRELOAD=" LIBRARY;
    for (int at = 0; at <= count; at++) extended[at + 1] = environment[at];
    return REAL(execve)(path, arguments, extended);
}
