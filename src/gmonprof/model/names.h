/* What is known of one module's addresses, in the linker's and compiler's own words. It is the same
 * whether it comes from the binary, a recording or the cache. The strings are borrowed. */
#ifndef GMONPROF_NAMES_H
#define GMONPROF_NAMES_H

#include <glib.h>
#include <stdbool.h>

#define FOLDED_SEPARATOR "\n"

enum { MOST_NAMED_FRAMES = 257 };

/* Any of the strings may be null. */
struct named_frame {
    const char *symbol;
    const char *declared_file;
    const char *file; /* where this frame is executing */
    guint declared_line;
    guint line;
    bool is_external;
    bool is_cplusplus;
    bool is_folded; /* the symbol is a list, of identical functions that share this code */
};

/* A function as .symtab has it. */
struct linked_function {
    const char *symbol;
    guint64 start;
    guint local_number; /* from 1, among the local ones of that name; 0 if it is global */
};

struct name {
    guint64 address; /* first, as the key of its table */
    guint64 start;   /* of the variable, or of a function that has no symbol */
    struct linked_function linked;
    bool is_trimmed; /* the user has hidden some of its frames */
    guint frame_count;
    struct named_frame frames[]; /* the function or variable, then what is inlined there */
};

enum name_kind { NAME_OF_CODE, NAME_OF_LOCK, NAME_KINDS };

/* Zeroed, it is empty. */
struct names {
    GHashTable *tables[NAME_KINDS];
    struct file_facts {
        bool are_known;
        bool is_pure_go;
        guint64 first_address; /* that is loaded */
        const char *trouble;   /* why some of its debug information could not be read */
    } file;
};

/* To g_free. */
struct name *name_new(guint64 address, guint frame_count);

/* Rises with each of a symbol, a line and a declaration. It is -1 for null. A trimmed name has
 * the best, so that nothing puts its frames back. */
int name_quality(const struct name *name);
enum { BEST_NAME_QUALITY = 3 };

const struct name *names_find(const struct names *names, enum name_kind kind, guint64 address);

/* Keeps a copy if it is better than what is there, and says whether it did. It may be null. */
bool names_offer(struct names *names, enum name_kind kind, const struct name *name);

/* Likewise for all of `from` that are not trimmed. */
bool names_offer_all(struct names *names, const struct names *from);

/* Of the code at that address, which must have a name. */
void names_keep_frames(struct names *names, guint64 address, const bool *is_kept);

guint names_count(const struct names *names);

void names_clear(struct names *names);
typedef struct names Names;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Names, names_clear)

#endif
