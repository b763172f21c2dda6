/* GloVe's AdaGrad step, with the arithmetic of Stanford's trainer. For a cell with count x:
 *
 *   error = w . c + b_w + b_c - ln x       loss = weight * error^2 / 2
 *   u = rate * clip(weight * error * c)    w -= u / sqrt(sum)    sum += u^2    and c likewise
 *
 * A bias takes the same step with u = weight * error. */
#ifndef FW_GLOVE_H
#define FW_GLOVE_H

#include "count_jobs.h"
#include "simd.h"

#define GRADIENT_CLIP 100.0f
enum { CELLS_AHEAD = 4, CELLS_BETWEEN_STOPS = 1024 };

/* 1 / sqrt(a) to 11 bits or more. It only scales a step, and a division would be the limit. */
FW_INLINE vec v_inverse_root(vec a) {
#if defined(FW_AVX512)
    return _mm512_rsqrt14_ps(a);
#elif defined(FW_AVX2)
    return _mm256_rsqrt_ps(a);
#elif defined(FW_NEON)
    vec rough = vrsqrteq_f32(a);
    return v_mul(rough, vrsqrtsq_f32(v_mul(a, rough), rough));
#else
    return v_div(v_set(1), v_sqrt(a));
#endif
}

FW_INLINE float *glove_row(const fw_glove_job *job, int32_t row) {
    return job->rows + (int64_t)row * 2 * job->padded_width;
}

FW_INLINE float cell_error(const fw_glove_job *job, const fw_cell *cell) {
    const float *word = glove_row(job, cell->word), *context = glove_row(job, cell->context);
    vec dot = v_set(0);
    for (int d = 0; d < job->width; d += LANES)
        dot = v_fma(v_load(word + d), v_load(context + d), dot);
    const float biases = job->biases[cell->word].value + job->biases[cell->context].value;
    return v_sum(dot) + (biases - cell->log_count);
}

FW_INLINE void step_vector(float *place, float *squares, vec value, vec downhill, float clip) {
    const vec step = v_min(v_max(downhill, v_set(-clip)), v_set(clip)), sum = v_load(squares);
    v_store(place, v_fma(step, v_inverse_root(v_add(sum, v_set(1))), value));
    v_store(squares, v_fma(step, step, sum));
}

FW_INLINE void step_bias(fw_bias *bias, float gradient) {
    bias->value -= gradient / sqrtf(1 + bias->squares);
    bias->squares += gradient * gradient;
}

/* Also prefetches the rows of `coming`, a line at a time so that the requests do not queue up. */
FW_INLINE void step_cell(const fw_glove_job *job, const fw_cell *cell, float gradient,
                         const fw_cell *coming) {
    float *word = glove_row(job, cell->word), *context = glove_row(job, cell->context);
    const float *next_word = glove_row(job, coming->word);
    const float *next_context = glove_row(job, coming->context);
    const vec scale = v_set(-job->rate * gradient);
    const float clip = job->rate * GRADIENT_CLIP;
    const ptrdiff_t squares = job->padded_width;
    for (ptrdiff_t d = 0; d < job->width; d += LANES) {
        if (d % FW_LINE == 0) {
            fw_prefetch(next_word + d);
            fw_prefetch(next_word + squares + d);
            fw_prefetch(next_context + d);
            fw_prefetch(next_context + squares + d);
        }
        const vec w = v_load(word + d), c = v_load(context + d);
        step_vector(word + d, word + squares + d, w, v_mul(scale, c), clip);
        step_vector(context + d, context + squares + d, c, v_mul(scale, w), clip);
    }
    step_bias(&job->biases[cell->word], gradient);
    step_bias(&job->biases[cell->context], gradient);
}

/* Trains `count` > 0 cells in order, and returns their loss. */
static double train_cells(const fw_glove_job *shared, const fw_cell *cells, int count) {
    const fw_glove_job job = *shared; /* A copy, which the stores cannot alias. */
    double loss = 0;
    float error = cell_error(&job, cells);
    for (int i = 0; i < count; i++) {
        const fw_cell *cell = &cells[i], *next = &cells[FW_MIN(i + 1, count - 1)];
        const float gradient = cell->weight * error;
        loss += gradient * error;
        /* The next error is a long chain of additions. Begun now, it overlaps this step. */
        error = cell_error(&job, next);
        step_cell(&job, cell, gradient, &cells[FW_MIN(i + CELLS_AHEAD, count - 1)]);
        if (next->word == cell->word || next->context == cell->context)
            error = cell_error(&job, next);
    }
    return loss / 2;
}

/* Trains tiles until the queue is empty, and returns their loss. */
static double train_glove(const fw_glove_job *job, fw_queue *queue) {
    double loss = 0;
    for (int64_t turn; (turn = fw_next_turn(queue)) >= 0;) {
        const int64_t *bounds = job->tile_starts + queue->order[turn];
        for (int64_t i = bounds[0]; i < bounds[1] && !queue->stopped; i += CELLS_BETWEEN_STOPS)
            loss +=
                train_cells(job, job->cells + i, (int)FW_MIN(CELLS_BETWEEN_STOPS, bounds[1] - i));
    }
    return loss;
}

#endif
