/* What the threads of a word2vec epoch share, and what each one owns. */
#ifndef FW_WORKER_H
#define FW_WORKER_H

#include <stddef.h>

#include "queue.h"
#include "sampling.h"

enum {
    TILE_INPUTS = 20,   /* more that share their negatives give worse vectors */
    TILE_OUTPUTS = 32,  /* more are trained in several tiles, except by softmax */
    SOFTMAX_INPUTS = 4, /* a softmax tile has 4, 2 or 1, which fill a vector evenly */
    BATCH_TILES = 4,    /* scored before any of them is updated */
    BATCH_CELLS = BATCH_TILES * TILE_INPUTS * TILE_OUTPUTS + 3 * FW_LINE,
    TILE_LOOKAHEAD = 32, /* outputs between a row's prefetch and its use */
    INPUT_LOOKAHEAD = 6, /* centres between an input's prefetch and its first window */
    COPY_BLOCK = 32,   /* short lists are copied in whole blocks, so arrays have this many spare */
    PLAN_ROWS = 4096,  /* inputs or outputs planned at a time */
    NOISE_TILES = 128, /* tiles whose negatives are drawn at a time */
    NOISE_USES = 4,    /* tiles that one draw serves */
    REPEAT_SPAN = 8,   /* a word repeats if it stood among this many before it */
};

/* Weights that all threads read and write without locks (Hogwild). The races are deliberate: two
 * threads seldom touch one row at once, and a lost update is noise that SGD absorbs. The exception
 * is the few hot rows that nearly every step writes; each worker trains its own copy of those. */
typedef struct {
    char *rows;
    int32_t hot_first, hot_count;
    const float *heat; /* per hot row: the share of the way to its optimum that one position goes,
                          for a rate of 1 */
} fw_matrix;

enum { FW_INPUTS, FW_OUTPUTS, FW_NODES, FW_MATRICES };

/* With subwords, one of the input rows that a word is the mean of. */
typedef struct {
    int32_t row;
    float share; /* of the mean */
    float gain;  /* on the mean's changes */
} fw_part;

typedef struct {
    int32_t row;   /* in the model, or -1 for a word outside the vocabulary */
    uint32_t keep; /* a token is kept when 32 random bits are at most this */
} fw_word_use;

typedef struct {
    const int32_t *ids;
    const int64_t *offsets; /* sentences + 1 */
    int64_t sentences;
    const fw_word_use *words; /* by id */

    fw_matrix matrices[FW_MATRICES];
    int32_t vocabulary;
    int32_t width;      /* numbers in a row */
    int32_t stride;     /* bytes from a row to the next. Padding is zero, and stays so if trained */
    float scale;        /* what 1 is stored as */
    int32_t crowded_at; /* a 16-bit number beyond this calls for a coarser scale */
    const float *locks; /* NULL, or a factor on each input row's changes */

    int32_t skip_gram, cbow_mean, shrink_windows, softmax;
    uint32_t window;
    int32_t reach; /* the window, or less if no sentence is that long */
    int32_t negative;
    fw_noise noise;
    float top_noise_share;
    const int64_t *path_starts; /* NULL without a tree */
    const int32_t *path_steps;
    int32_t longest_path;
    const int64_t *ngram_starts; /* each word's first part, or NULL without subwords */
    const fw_part *parts;
    const float *word_sizes; /* a word's own row and its n-grams, counted: its weight in CBOW */

    int32_t chunk_tokens, merge_positions;
    uint64_t seed;
    double first_rate, last_rate;
    fw_queue *queue;
    volatile int64_t *merges; /* by all workers so far */
    volatile int *crowded;    /* set when a number nears its limit: no more chunks are drawn */
} fw_job;

/* Some rows both as floats and as 16-bit numbers, each `scale` times its float. */
typedef struct {
    float *floats;
    int16_t *shorts;
    int64_t rows, float_stride, short_stride;
    int32_t width;
    float scale;
} fw_packing;

typedef struct {
    int64_t tokens;      /* in the vocabulary */
    int64_t positions;   /* left by subsampling */
    int64_t predictions; /* word pairs for skip-gram, windows for CBOW */
    int64_t cells;       /* products of an input and an output row */
    double loss;
} fw_totals;

/* A planned tile: some or all of a centre's window, against some or all of its outputs. */
typedef struct {
    int32_t centre; /* its place in the chunk */
    int32_t load;   /* about the most steps that one of its rows takes */
    int32_t first_input, inputs, first_output, outputs; /* in the plan's lists */
} fw_window;

/* A word of the chunk, while the mean of its rows is trained in its place. */
typedef struct {
    int32_t row, slot, first_place, last_place;
} fw_composed;

typedef struct {
    fw_job job;
    fw_totals totals;
    uint64_t seed, draws;
    int64_t next_turn; /* drawn a chunk early, so that its tokens can be prefetched */
    uint32_t *dither;
    int32_t further_bits; /* the further digits in which a 16-bit row's change is summed */

    /* The chunk's kept tokens by place. Centres start at `reach`, with context on both sides. */
    int32_t first_place, end_of_centres, end_place;
    int32_t *rows;
    char **inputs;
    int32_t *before, *after; /* how many words the window has on each side */
    int32_t *repeats;        /* how many earlier places repeat a word */
    float *weights;
    uint32_t *bits;

    /* The coming tiles, and their inputs and outputs one after another. */
    int32_t next_centre, inputs_planned;
    fw_window *windows;
    uint32_t *codes;
    char **outputs, **tile_inputs;
    float *signs, *tile_weights, *tile_factors;

    uint32_t *drawn, *noise; /* codes of negatives: as drawn, and as dealt to NOISE_TILES tiles */
    const uint32_t *next_noise, *end_of_noise;
    int32_t noise_lag;

    int32_t trained_bytes;
    char *hidden, *sums;
    float *cells;

    /* With subwords: the chunk's distinct words, and how far each stage has got among them. */
    fw_composed *composed;
    int32_t *word_at; /* by place */
    int32_t slot_mask, *slots;
    int32_t listed_words, prefetched_words, composed_words, passed_places;
    const fw_part *next_prefetch, *end_of_prefetch;
    char *means, *mean_bases;

    int64_t stride; /* of its means */
    char *hot[FW_MATRICES], *hot_base[FW_MATRICES];
    int64_t merges_seen, unmerged_positions;
    double unmerged_rate; /* summed over those positions */
} fw_worker;

/* Bytes for a worker and all that it owns. */
size_t fw_worker_size(const fw_job *job);

/* Lays a worker out in zeroed memory of that size. */
fw_worker *fw_worker_init(void *memory, const fw_job *job, uint64_t number);

/* Where a worker finds one matrix's rows. Addresses are numbers, so that loops vectorise. */
typedef struct {
    uintptr_t shared, to_own;
    uint32_t stride, hot_first, hot_count;
} fw_addresses;

FW_INLINE fw_addresses fw_addresses_of(const fw_worker *worker, int which) {
    const fw_matrix *matrix = &worker->job.matrices[which];
    const uint32_t stride = (uint32_t)worker->job.stride, first = (uint32_t)matrix->hot_first;
    const uintptr_t shared = (uintptr_t)matrix->rows;
    return (fw_addresses){shared,
                          (uintptr_t)worker->hot[which] - (shared + (uintptr_t)stride * first),
                          stride, first, (uint32_t)matrix->hot_count};
}

/* The row that the worker trains: its own copy if the row is hot. */
FW_INLINE char *fw_row(fw_addresses at, uint32_t row) {
    /* Arithmetic, since a branch here is a coin toss. */
    const uintptr_t is_hot = (uintptr_t)0 - (row - at.hot_first < at.hot_count);
    return (char *)(at.shared + (uintptr_t)at.stride * row + (at.to_own & is_hot));
}

#endif
