/* Starts a recording, adds chunks to it and walks them. Safe in a signal handler or interrupt. */
#ifndef GMON_RECORDING_H
#define GMON_RECORDING_H

#include "format.h"
#include "port.h"

static inline struct gmon_header *gmon_arena_header(const struct gmon_arena *arena)
{
    return (struct gmon_header *)(void *)arena->base;
}

static inline void *gmon_arena_at(const struct gmon_arena *arena, uint32_t offset)
{
    return arena->base + offset;
}

/* Writes the header. False if `capacity` bytes cannot hold one. */
bool gmon_recording_init(struct gmon_arena *arena, uint32_t capacity);

/* False once only an eighth of the arena is left. That is kept for innermost frames, so that the
 * flat profile outlasts the call graph. */
bool gmon_recording_has_room_to_spare(const struct gmon_arena *arena);

/* Adds to a counter that all writers share. */
void gmon_recording_count(struct gmon_arena *arena, uint64_t *counter, uint64_t amount);

/* Returns a zeroed chunk of at least `size` bytes, which readers skip until it is published, or
 * null if the arena is full. */
void *gmon_chunk_claim(struct gmon_arena *arena, size_t size);
uint32_t gmon_chunk_publish(struct gmon_chunk *chunk, enum gmon_chunk_kind kind);

/* Each returns the new chunk's offset, or 0 if the arena is full. */
uint32_t gmon_recording_add_module(struct gmon_arena *arena, const struct gmon_module *facts,
                                   const char *path, const void *image);
uint32_t gmon_recording_add_thread(struct gmon_arena *arena, uint32_t id, const char *name);
uint32_t gmon_recording_add_note(struct gmon_arena *arena, enum gmon_note_key key,
                                 const char *text);

void gmon_thread_rename(struct gmon_thread *thread, const char *name);

/* The size to give to a reader while writers are at work: up to the first chunk that has been
 * claimed but not yet marked. */
uint32_t gmon_recording_settled_size(const struct gmon_header *header);

/* The published chunk after `previous` (null for the first) that lies wholly in the first `size`
 * bytes, or null. It searches past holes and damage. */
const struct gmon_chunk *gmon_chunk_next(const struct gmon_header *header, uint32_t size,
                                         const struct gmon_chunk *previous);

#define GMON_FOR_EACH_CHUNK(chunk, header, size)                                                   \
    for (const struct gmon_chunk *chunk = gmon_chunk_next(header, size, NULL); chunk;              \
         chunk = gmon_chunk_next(header, size, chunk))

/* How many entries of `entry_size` bytes are ready in a chunk that is an array of them. */
uint32_t gmon_chunk_entries(const struct gmon_chunk *chunk, size_t entry_size);

/* Runs the statement that follows for each entry of each chunk of that kind. */
#define GMON_FOR_EACH_ENTRY(type, entry, wanted, header, size)                                     \
    GMON_FOR_EACH_CHUNK (holder, header, size)                                                     \
        for (type *entry = (void *)(uintptr_t)(holder + 1),                                        \
                  *end =                                                                           \
                      entry +                                                                      \
                      (holder->kind == (wanted) ? gmon_chunk_entries(holder, sizeof(type)) : 0);   \
             entry < end; entry++)

size_t gmon_text_size(const char *text);
void gmon_copy(void *to, const void *from, size_t size);

#endif
