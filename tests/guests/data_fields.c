// Data of each kind that `var:` can name. It is all 0, and `show` prints what no longer is.
#include <stdio.h>
#include <stdlib.h>

struct Flags {
    unsigned low : 3;
    unsigned across : 9;
    int negative : 4;
};

typedef struct Node {
    char tag; // padding follows
    struct Node* next;
    long count;
    short samples[3];
    struct Flags flags;
    union {
        unsigned char first_byte;
        unsigned word;
    };
} node_type;

static volatile node_type single;
static volatile node_type grid[2][3];
static volatile struct {
    int used;
    int unused;
} pairs[4];
static node_type* volatile head;
static node_type* volatile never_set;
static void* volatile opaque;
static volatile int cursor;
static volatile struct Flags backwards = {0, 0, -1};
static volatile long* volatile middle;
static volatile long row[3];
static int folded = 7;

/// It points to itself, so a flip of its first byte would mislead the way to its second.
static struct Ring {
    struct Ring* volatile self;
} ring = {&ring};

#define SHOW(object) ((object) != 0 ? printf("%s = %#lx\n", #object, (long)(object)) : 0)

__attribute__((noinline)) static int counted(void) {
    static volatile int calls;
    return calls;
}

__attribute__((noinline)) static int also_counted(void) {
    static volatile int calls;
    return calls;
}

__attribute__((noinline)) void show(void) {
    SHOW(single.tag);
    SHOW(single.count);
    SHOW(single.samples[2]);
    SHOW(single.flags.low);
    SHOW(single.flags.across);
    SHOW(single.flags.negative);
    SHOW(single.word);
    SHOW(grid[1][0].count);
    SHOW(grid[1][2].count);
    SHOW(head->count);
    SHOW(head->next->count);
    SHOW(row[0]);
    SHOW(row[1]);
    SHOW(row[2]);
    SHOW(counted());
    SHOW(also_counted());
    SHOW((long)ring.self ^ (long)&ring);
    for (int index = 0; index < 4; ++index) {
        SHOW(pairs[index].used);
    }
}

int main(void) {
    node_type* nodes = calloc(2, sizeof *nodes);
    nodes[0].next = &nodes[1];
    head = nodes;
    opaque = &nodes[1];
    middle = &row[1];
    cursor = 2;
    show();
    return never_set != NULL || backwards.negative != -1 || folded != 7;
}
