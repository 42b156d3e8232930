#include "recording.h"

#include "publish.h"

/* With the terminator. */
size_t gmon_text_size(const char *text)
{
    size_t size = 1;
    while (*text++)
        size++;
    return size;
}

void gmon_copy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
}

bool gmon_recording_init(struct gmon_arena *arena, uint32_t capacity)
{
    struct gmon_header *header = gmon_arena_header(arena);
    const uint16_t probe = 1;

    if (capacity < sizeof *header)
        return false;
    header->version = GMON_FORMAT_VERSION;
    header->big_endian = *(const uint8_t *)&probe == 0;
    header->address_size = sizeof(void *);
    header->header_size = sizeof *header;
    header->used = sizeof *header;
    header->capacity = capacity;
    gmon_copy(header->magic, GMON_MAGIC, GMON_MAGIC_SIZE);
    return true;
}

bool gmon_recording_has_room_to_spare(const struct gmon_arena *arena)
{
    const struct gmon_header *header = gmon_arena_header(arena);
    uint32_t capacity = gmon_observe(&header->capacity);
    uint32_t own = capacity - arena->timeline_size;

    return capacity > arena->timeline_size &&
           gmon_observe(&header->used) < own - own / 8 + gmon_observe(&arena->timeline_used);
}

void gmon_recording_count(struct gmon_arena *arena, uint64_t *counter, uint64_t amount)
{
    if (arena->add)
        arena->add(counter, amount);
    else
        gmon_counter_add(counter, amount);
}

static uint32_t claim_alone(struct gmon_arena *arena, uint32_t size)
{
    struct gmon_header *header = gmon_arena_header(arena);
    uint32_t offset = header->used;

    if (size > header->capacity - offset)
        return 0;
    gmon_publish(&header->used, offset + size);
    return offset;
}

void *gmon_chunk_claim(struct gmon_arena *arena, size_t size)
{
    if (size > UINT32_MAX - GMON_ALIGNMENT)
        return NULL;
    uint32_t rounded = ((uint32_t)size + GMON_ALIGNMENT - 1) & ~(uint32_t)(GMON_ALIGNMENT - 1);
    uint32_t offset = arena->claim ? arena->claim(arena, rounded) : claim_alone(arena, rounded);
    if (!offset)
        return NULL;

    struct gmon_chunk *chunk = gmon_arena_at(arena, offset);
    chunk->size = rounded;
    gmon_publish(&chunk->offset, offset);
    return chunk;
}

uint32_t gmon_chunk_publish(struct gmon_chunk *chunk, enum gmon_chunk_kind kind)
{
    gmon_publish(&chunk->kind, kind);
    return chunk->offset;
}

uint32_t gmon_recording_add_module(struct gmon_arena *arena, const struct gmon_module *facts,
                                   const char *path, const void *image)
{
    size_t path_size = gmon_text_size(path);
    struct gmon_module *module =
        gmon_chunk_claim(arena, sizeof *module + path_size + facts->image_size);

    if (!module)
        return 0;
    gmon_copy(&module->chunk + 1, &facts->chunk + 1, sizeof *module - sizeof module->chunk);
    module->path_size = (uint32_t)path_size;
    gmon_copy(module->path, path, path_size);
    gmon_copy(module->path + path_size, image, facts->image_size);
    return gmon_chunk_publish(&module->chunk, GMON_CHUNK_MODULE);
}

void gmon_thread_rename(struct gmon_thread *thread, const char *name)
{
    for (size_t i = 0; i < GMON_THREAD_NAME_SIZE - 1; i++) {
        thread->name[i] = *name;
        name += *name != '\0';
    }
}

uint32_t gmon_recording_add_thread(struct gmon_arena *arena, uint32_t id, const char *name)
{
    struct gmon_thread *thread = gmon_chunk_claim(arena, sizeof *thread);

    if (!thread)
        return 0;
    thread->id = id;
    gmon_thread_rename(thread, name);
    return gmon_chunk_publish(&thread->chunk, GMON_CHUNK_THREAD);
}

uint32_t gmon_recording_add_note(struct gmon_arena *arena, enum gmon_note_key key, const char *text)
{
    size_t size = gmon_text_size(text);
    struct gmon_note *note = gmon_chunk_claim(arena, sizeof *note + size);

    if (!note)
        return 0;
    note->key = key;
    gmon_copy(note->text, text, size);
    return gmon_chunk_publish(&note->chunk, GMON_CHUNK_NOTE);
}

uint32_t gmon_recording_settled_size(const struct gmon_header *header)
{
    uint32_t offset = header->header_size;

    for (uint32_t used = gmon_observe(&header->used); offset < used;) {
        const struct gmon_chunk *chunk = (const void *)((const uint8_t *)header + offset);
        if (gmon_observe(&chunk->offset) != offset)
            break;
        offset += chunk->size;
    }
    return offset;
}

const struct gmon_chunk *gmon_chunk_next(const struct gmon_header *header, uint32_t size,
                                         const struct gmon_chunk *previous)
{
    uint32_t offset = previous ? previous->offset + previous->size : header->header_size;

    while (offset < size && size - offset >= sizeof(struct gmon_chunk)) {
        const struct gmon_chunk *chunk = (const void *)((const uint8_t *)header + offset);
        bool starts_here = gmon_observe(&chunk->offset) == offset && chunk->size >= sizeof *chunk &&
                           chunk->size % GMON_ALIGNMENT == 0 && chunk->size <= size - offset;

        if (starts_here && gmon_observe(&chunk->kind))
            return chunk;
        offset += starts_here ? chunk->size : GMON_ALIGNMENT;
    }
    return NULL;
}

uint32_t gmon_chunk_entries(const struct gmon_chunk *chunk, size_t entry_size)
{
    uint32_t room = (uint32_t)((chunk->size - sizeof *chunk) / entry_size);
    uint32_t count = gmon_observe(&chunk->count);

    return count < room ? count : room;
}
