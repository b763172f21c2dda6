/* What the threads of a word2vec epoch share, and what each one owns. */
#ifndef FW_WORKER_H
#define FW_WORKER_H

#include <stddef.h>

#include "queue.h"
#include "sampling.h"

enum {
    TILE_INPUTS = 20,    /* more would act as a large batch, which overshoots on common outputs */
    CBOW_CENTRES = 4,    /* scored before any of them is updated */
    TILE_LOOKAHEAD = 24, /* outputs between a row's prefetch and its use */
    INPUT_LOOKAHEAD = 4, /* centres between an input's prefetch and its first window */
    COPY_BLOCK = 32, /* short lists are copied in whole blocks, so arrays have this many spare */
    PLAN_OUTPUTS = 2048, /* outputs planned at a time */
    NOISE_TILES = 32,    /* tiles whose negatives are drawn at a time */
    NOISE_USES = 4,      /* tiles that one draw serves */
};

/* Weights that all threads read and write without locks (Hogwild). The races are deliberate: two
 * threads seldom touch one row at once, and a lost update is noise that SGD absorbs. The exception
 * is the few hot rows that nearly every step writes; each worker trains its own copy of those. */
typedef struct {
    float *rows;
    int64_t stride;
    int32_t hot_first, hot_count;
    const float *heat; /* per hot row: the share of the way to its optimum that one position goes,
                          for a rate of 1 */
} fw_matrix;

enum { FW_INPUTS, FW_OUTPUTS, FW_NODES, FW_MATRICES };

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
    int32_t width;        /* floats in a row */
    int32_t padded_width; /* with the zeros after them, which may be trained too: they stay zero */
    const float *locks;   /* NULL, or a factor on each input row's changes */

    int32_t skip_gram, cbow_mean, window, shrink_windows, softmax;
    int32_t negative;
    fw_noise noise;
    float noise_repeats;        /* how often one word stands among a tile's negatives, at least 1 */
    const int64_t *path_starts; /* NULL without a tree */
    const int32_t *path_steps;
    int32_t longest_path;

    int32_t chunk_tokens, merge_positions;
    uint64_t seed;
    double first_rate, last_rate;
    fw_queue *queue;
    volatile int64_t *merges; /* by all workers so far */
} fw_job;

typedef struct {
    int64_t tokens;      /* in the vocabulary */
    int64_t positions;   /* left by subsampling */
    int64_t predictions; /* word pairs for skip-gram, windows for CBOW */
    int64_t cells;       /* products of an input and an output row */
    double loss;
} fw_totals;

/* The contexts of CBOW_CENTRES centres, and their tiles' cells. */
typedef struct {
    float **window;
    float *factors, *means, *cells;
    int64_t window_size;
} fw_scratch;

typedef struct {
    fw_job job;
    fw_totals totals;
    uint64_t seed, draws;
    int64_t next_turn; /* drawn a chunk early, so that its tokens can be prefetched */

    /* The chunk's kept tokens. Centres start at index `window`, with context on both sides. */
    int32_t *rows;
    float **inputs;
    int32_t *before, *after; /* how many words the window has on each side */
    int32_t *tile_inputs;    /* how many of them one tile may take */
    int32_t *repeats;

    /* The outputs of the next few centres, one after another. */
    float **outputs;
    float *signs;
    int32_t *output_counts;
    uint32_t *codes;

    uint64_t *bits;
    uint32_t *noise; /* the codes of negatives, for NOISE_TILES tiles */
    uint32_t noise_turn;

    fw_scratch scratch;

    int64_t row_floats; /* from one of its own rows to the next */
    float *hot[FW_MATRICES], *hot_base[FW_MATRICES];
    int64_t merges_seen, unmerged_positions;
    double unmerged_rate; /* summed over those positions */
} fw_worker;

/* Bytes for a worker and all that it owns. */
size_t fw_worker_size(const fw_job *job);

/* Lays a worker out in zeroed memory of that size. */
fw_worker *fw_worker_init(void *memory, const fw_job *job, uint64_t number);

/* Where a worker finds one matrix's rows. Addresses are numbers, so that loops over them vectorise.
 */
typedef struct {
    uintptr_t shared, own;
    uint32_t shared_step, own_step, hot_first, hot_count;
} fw_addresses;

FW_INLINE fw_addresses fw_addresses_of(const fw_worker *worker, int which) {
    const fw_matrix *matrix = &worker->job.matrices[which];
    return (fw_addresses){(uintptr_t)matrix->rows,
                          (uintptr_t)worker->hot[which],
                          (uint32_t)(matrix->stride * sizeof(float)),
                          (uint32_t)(worker->row_floats * sizeof(float)),
                          (uint32_t)matrix->hot_first,
                          (uint32_t)matrix->hot_count};
}

/* The row that the worker trains: its own copy if the row is hot. */
FW_INLINE float *fw_row(fw_addresses at, uint32_t row) {
    uint32_t hot_row = row - at.hot_first;
    /* Arithmetic, since a branch here is a coin toss. */
    uintptr_t is_hot = (uintptr_t)0 - (hot_row < at.hot_count);
    uintptr_t shared = at.shared + (uintptr_t)at.shared_step * row;
    uintptr_t own = at.own + (uintptr_t)at.own_step * hot_row;
    return (float *)((own & is_hot) | (shared & ~is_hot));
}

#endif
