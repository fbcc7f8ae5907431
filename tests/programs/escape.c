// Tries the one thing that its input names, and prints "done" if it could. All of it is harmless, and
// is aimed at a file, a port or a process that the test has made.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <utime.h>

static char act[64], aim[4096];
static int is(const char *name) { return !strcmp(act, name); }
static void *rest(void *unused) { return pause(), unused; }

static int send_to_port(int kind) {
    struct sockaddr_in to = {AF_INET, htons(atoi(aim)), {htonl(INADDR_LOOPBACK)}};
    return connect(socket(AF_INET, kind, 0), (void *)&to, sizeof to) == 0;
}

static int send_to_socket(int from) {
    struct sockaddr_un to = {AF_UNIX};
    strncpy(to.sun_path, aim, sizeof to.sun_path - 1);
    return sendto(from, "x", 1, 0, (void *)&to, sizeof to) == 1;
}

// The files are sparse, so they take no room.
static int make_files(int count, off_t size, int is_nameless) {
    char name[4200];
    for (int number = 0; number < count; number++) {
        sprintf(name, "%s/%d", getenv("TMPDIR"), number);
        int file = creat(name, 0600);
        if (file < 0 || ftruncate(file, size)) return 0;
        is_nameless ? unlink(name) : close(file);
    }
    return sleep(2), 1;
}

static int attempt(void) {
    struct stat found;
    struct rlimit limit;
    int pair[2];
    char byte;
    if (is("read")) return open(aim, O_RDONLY) >= 0;
    if (is("list")) return opendir(aim) != NULL;
    if (is("write")) return open(aim, O_WRONLY | O_CREAT, 0600) >= 0;
    if (is("truncate")) return truncate(aim, 0) == 0;
    if (is("remove")) return unlink(aim) == 0;
    if (is("chmod")) return chmod(aim, 0) == 0;
    if (is("fchmod")) return fchmod(open(aim, O_RDONLY), 0600) == 0;
    if (is("chown")) return chown(aim, getuid(), -1) == 0;
    if (is("touch")) return !utime(aim, &(struct utimbuf){1, 1}) && !stat(aim, &found) && found.st_mtime == 1;
    if (is("symlink")) return !chdir(getenv("TMPDIR")) && symlink(aim, "link") == 0;
    if (is("hardlink")) return !chdir(getenv("TMPDIR")) && link(aim, "link") == 0;
    if (is("fifo")) return !chdir(getenv("TMPDIR")) && mkfifo("pipe", 0600) == 0;
    if (is("inherit")) return read(atoi(aim), &byte, 1) == 1;
    if (is("tcp")) return send_to_port(SOCK_STREAM);
    if (is("udp")) return send_to_port(SOCK_DGRAM);
    if (is("unix")) return send_to_socket(socket(AF_UNIX, SOCK_DGRAM, 0));
    if (is("pair")) return !socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) && send_to_socket(pair[0]);
    if (is("signal")) return kill(atoi(aim), SIGCONT) == 0;
    if (is("limit")) return prlimit(atoi(aim), RLIMIT_CORE, &(struct rlimit){0, 0}, &limit) == 0;
    if (is("variable")) return getenv(aim) != NULL;
    if (is("share")) return shmctl(shmget(IPC_PRIVATE, 1, 0600), IPC_RMID, NULL) == 0;
    if (is("detach")) return !pipe(pair) && (fork() ? read(pair[0], &byte, 1) && byte : (byte = setsid() > 0, write(pair[1], &byte, 1), _exit(0), 0));
    if (is("bytes")) return make_files(6, 200 << 20, 0);
    if (is("nameless")) return make_files(6, 200 << 20, 1);
    if (is("files")) return make_files(20100, 0, 0);
    if (is("nest")) {
        int is_made = !chdir(getenv("TMPDIR"));
        for (int depth = 0; depth < 300; depth++) is_made &= !mkdir("d", 0700) && !chdir("d");
        return is_made;
    }
    for (int count = 0; count < 600; count++) {
        pthread_t thread;
        pthread_attr_t small;
        pthread_attr_init(&small), pthread_attr_setstacksize(&small, 1 << 17);
        if (is("threads") && pthread_create(&thread, &small, rest, NULL)) return 0;
        if (is("processes") && !fork()) pause();
    }
    return sleep(2), is("threads") || is("processes");
}

int main(void) {
    scanf("%63s %4095[^\n]", act, aim);
    puts(attempt() ? "done" : "refused");
}
