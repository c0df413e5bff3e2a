// trie [WORDS [FILE]]: counts words in a trie, and prints the most frequent.
//
// The words are made up, or the first WORDS of FILE; "-" is standard input.
#include "example.h"

#include <ctype.h>
#include <string.h>

enum { max_length = 31, ranks = 10 };

/// The children of a node are a list in alphabetical order.
struct Node {
    struct Node* child;
    struct Node* sibling;
    unsigned count;
    char letter;
};

static struct Entry {
    char word[max_length + 1];
    unsigned count;
} ranking[ranks + 1];

static void insert(struct Node* node, const char* word) {
    for (; *word != '\0'; ++word) {
        struct Node** link = &node->child;
        while (*link && (*link)->letter < *word) {
            link = &(*link)->sibling;
        }
        if (!*link || (*link)->letter != *word) {
            struct Node* added = allocate(1, sizeof *added);
            *added = (struct Node){.sibling = *link, .letter = *word};
            *link = added;
        }
        node = *link;
    }
    ++node->count;
}

static void rank(const struct Entry* entry) {
    int place = ranks;
    for (; place > 0 && ranking[place - 1].count < entry->count; --place) {
        ranking[place] = ranking[place - 1];
    }
    ranking[place] = *entry;
}

/// Ranks and frees all words under a list of siblings, and returns their number.
static size_t harvest(struct Node* node, struct Entry* entry, int depth) {
    size_t words = 0;
    while (node) {
        entry->word[depth] = node->letter;
        if (node->count > 0) {
            entry->word[depth + 1] = '\0';
            entry->count = node->count;
            rank(entry);
            ++words;
        }
        words += harvest(node->child, entry, depth + 1);
        struct Node* next = node->sibling;
        free(node);
        node = next;
    }
    return words;
}

static void invent_word(char* word, uint64_t* seed) {
    for (unsigned syllables = 1 + next_random(seed) % 4; syllables > 0; --syllables) {
        *word++ = "bdgklmnprst"[next_random(seed) % 11];
        *word++ = "aeiou"[next_random(seed) % 5];
    }
    *word = '\0';
}

/// Returns the word's length, which is 0 at the end of the file.
static int read_word(char* word, FILE* file) {
    int length = 0;
    for (int c = getc(file); c != EOF && (isalpha(c) || length == 0); c = getc(file)) {
        if (isalpha(c) && length < max_length) {
            word[length++] = (char)tolower(c);
        }
    }
    word[length] = '\0';
    return length;
}

int main(int argc, char** argv) {
    const size_t limit = size_argument(argc, argv, 800, 10000000);
    FILE* file = NULL;
    if (argc > 2) {
        file = strcmp(argv[2], "-") == 0 ? stdin : open_file(argv[2], "r");
    }
    struct Node root = {0};
    struct Entry entry = {0};
    uint64_t seed = 1;
    size_t words = 0;
    for (; words < limit; ++words) {
        if (!file) {
            invent_word(entry.word, &seed);
        } else if (read_word(entry.word, file) == 0) {
            break;
        }
        insert(&root, entry.word);
    }
    printf("%zu words, %zu different\n", words, harvest(root.child, &entry, 0));
    for (int i = 0; i < ranks && ranking[i].count > 0; ++i) {
        printf("%8u %s\n", ranking[i].count, ranking[i].word);
    }
    return 0;
}
