// A library to preload, which makes the kernel seem to have the version of Landlock in VERSION.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>

enum { CREATE_RULESET = 444, ASK_FOR_VERSION = 1 };

long syscall(long call, long a, long b, long c, long d, long e, long f) {
    long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    if (call != CREATE_RULESET || (int)c != ASK_FOR_VERSION) return real(call, a, b, c, d, e, f);
    errno = ENOSYS;
    return VERSION ? VERSION : -1;
}
