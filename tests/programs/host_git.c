// A git.exe for Wine, where Git for Windows does not run. It has the git of the Linux around it do the work.
// Wine can start a Linux program but cannot wait for it, so the two talk through files.
#include <direct.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

// Linux's root is Wine's drive Z, and its drive C is the folder DRIVE_C.
static void write_word(FILE *script, const wchar_t *word) {
    char text[8192];
    WideCharToMultiByte(CP_UTF8, 0, word, -1, text, sizeof text, NULL, NULL);
    fputc('\'', script);
    for (char *at = text; *at; at++) {
        if (!strncmp(at, "Z:", 2)) at++;
        else if (!strncmp(at, "C:", 2)) fputs("'\"$drive_c\"'", script), at++;
        else if (*at == '\'') fputs("'\\''", script);
        else fputc(*at == '\\' ? '/' : *at, script);
    }
    fputs("' ", script);
}

static FILE *open_file(const char *ending, const char *mode) {
    char path[99];
    sprintf(path, "Z:/tmp/host-git-%lu.%s", GetCurrentProcessId(), ending);
    // With D, it is removed when it is closed.
    return fopen(path, mode);
}

static void pass_on(const char *ending, FILE *stream) {
    FILE *file = open_file(ending, "rbD");
    _setmode(_fileno(stream), _O_BINARY);
    for (int byte; (byte = fgetc(file)) != EOF;) fputc(byte, stream);
    fclose(file);
}

int wmain(int count, wchar_t **words) {
    FILE *script = open_file("sh", "wb");
    fputs("rm $0; base=${0%.sh}; drive_c='" DRIVE_C "'; cd ", script);
    write_word(script, _wgetcwd(NULL, 0));
    fputs("; env -i PATH=/usr/bin:/bin ", script);
    for (wchar_t **variable = _wenviron; *variable; variable++)
        if (!wcsncmp(*variable, L"GIT_", 4)) write_word(script, *variable);
    fputs("git ", script);
    for (int at = 1; at < count; at++) write_word(script, words[at]);
    fputs(">$base.out 2>$base.err; echo $? >$base.new; ", script);
    fputs("sed -i \"1s|^$drive_c|C:|; 1s|^/|Z:/|\" $base.out; mv $base.new $base.code", script);
    fclose(script);

    char command[99];
    sprintf(command, "sh /tmp/host-git-%lu.sh", GetCurrentProcessId());
    STARTUPINFOA startup = {sizeof startup};
    PROCESS_INFORMATION started;
    if (!CreateProcessA("Z:/bin/sh", command, NULL, NULL, FALSE, 0, NULL, "Z:/", &startup, &started)) return 127;
    FILE *ended;
    while (!(ended = open_file("code", "rbD"))) Sleep(2);
    int code = 127;
    fscanf(ended, "%d", &code);
    fclose(ended);
    pass_on("out", stdout);
    pass_on("err", stderr);
    return code;
}
