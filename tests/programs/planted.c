/*
 * Solutions to the three built-in problems, each with a choice of planted bugs.
 *
 *   ./planted stones|disks|dust BUG      BUG is a name used below, or "none"
 */
#include <stdio.h>
#include <string.h>

static const char *planted;
static int bug(const char *name) { return !strcmp(planted, name); }

static int next(void) {
    int value = 0;
    return scanf("%d", &value) == 1 ? value : 0;
}

static void stones(void) {
    static char board[30001][32];
    int rows = next(), columns = next();
    for (int r = 0; r < rows; r++)
        if (scanf("%31s", board[r]) != 1) return;
    int one_cell = bug("slide-checks-one-cell"), off_walls = bug("slides-off-walls");
    int first = bug("right-first") ? 1 : -1, once = bug("stops-after-one-slide");
    int low = bug("never-slides-into-column-1");
    for (int n = next(); n--;) {
        int r = 0, c = next() - 1;
#define OPEN(s) ((s) >= low && (s) < columns && board[r + 1][s] == '.' && (one_cell || board[r][s] == '.'))
        for (int slid = 0; r + 1 < rows; r++) {
            if (board[r + 1][c] == '.') continue;
            if ((board[r + 1][c] == 'X' && !off_walls) || (once && slid++)) break;
            if (OPEN(c + first)) c += first;
            else if (OPEN(c - first)) c -= first;
            else break;
        }
        board[r][c] = 'O';
    }
    for (int r = 0; r < rows; r++) puts(board[r]);
}

static void disks(void) {
    int a[52][50] = {{0}}, b[52][50], n = next(), m = next(), turns = next(), sum = 0;
    for (int i = 1; i <= n; i++)
        for (int j = 0; j < m; j++) a[i][j] = next();
    int wraps = !bug("disk-does-not-wrap"), stack_wraps = bug("first-disk-touches-last");
    while (turns--) {
        int x = next(), d = next() ^ bug("wrong-direction"), k = next(), erased = 0, count = 0;
        memcpy(b, a, sizeof a);
        for (int i = x; i <= n; i += x)
            for (int j = 0; j < m; j++) b[i][(j + (d ? m - k : k)) % m] = a[i][j];
        sum = 0;
        for (int i = 1; i <= n; i++)
            for (int j = 0; j < m; j++) {
                int v = b[i][j], twin = v == b[i - 1][j] || v == b[i + 1][j];
                twin |= (wraps || j + 1 < m) && v == b[i][(j + 1) % m];
                twin |= (wraps || j > 0) && v == b[i][(j + m - 1) % m];
                twin |= stack_wraps && (i == 1 || i == n) && v == b[n + 1 - i][j];
                erased |= v && twin;
                sum += a[i][j] = twin ? 0 : v;
                count += a[i][j] > 0;
            }
        if (!count || (erased && !bug("always-adjusts"))) continue;
        int target = bug("floored-mean") ? sum / count * count : sum;
        for (int i = 1; i <= n; i++)
            for (int j = 0; j < m; j++) {
                int change = a[i][j] ? (a[i][j] * count < target) - (a[i][j] * count > target) : 0;
                a[i][j] += change;
                sum += change;
            }
    }
    printf("%d\n", sum);
}

static void dust(void) {
    int a[50][50], b[50][50], rows = next(), columns = next(), seconds = next(), lower = 0, sum = 0;
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < columns; c++)
            if ((a[r][c] = next()) < 0) a[lower = r][c] = 0;
    int into = bug("spreads-into-purifier"), in_place = bug("spreads-in-place");
    int least = bug("five-does-not-spread") ? 6 : 5, leaks = bug("leaks-through-walls");
    for (int second = 1; second <= seconds; second++) {
        memcpy(b, a, sizeof a);
        for (int r = 0; r < rows; r++)
            for (int c = 0; c < columns; c++) {
                int amount = in_place ? a[r][c] : b[r][c], share = amount < least ? 0 : amount / 5;
                for (int way = 0; way < 4; way++) {
                    int y = r + (way == 0) - (way == 1), x = c + (way == 2) - (way == 3);
                    int inside = y >= 0 && y < rows && x >= 0 && x < columns;
                    if (!x && (y == lower || y == lower - 1) && !into) continue;
                    if (inside) a[y][x] += share;
                    if (inside || leaks) a[r][c] -= share;
                }
            }
        for (int step = -1; step <= 1; step += 2) {
            int own = step < 0 ? lower - 1 : lower, wall = step < 0 ? 0 : rows - 1, r, c;
            for (r = own + step; r != wall; r += step) a[r][0] = a[r + step][0];
            for (c = 0; c + 1 < columns; c++) a[wall][c] = a[wall][c + 1];
            for (r = wall; r != own; r -= step) a[r][c] = a[r - step][c];
            for (; c > 1; c--) a[own][c] = a[own][c - 1];
            a[own][0] = 0;
            if (!bug("outlet-is-not-clean")) a[own][1] = 0;
        }
        a[1][1] += second == 548 && bug("second-548");
    }
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < columns; c++) sum += a[r][c];
    printf("%d\n", sum + (seconds == 7 && bug("only-after-7")));
}

int main(int argc, char **argv) {
    if (argc != 3) return 64;
    planted = argv[2];
    (!strcmp(argv[1], "stones") ? stones : !strcmp(argv[1], "disks") ? disks : dust)();
    return 0;
}
