/* AMSGrad (Reddi, Kale and Kumar 2018), with Adam's corrections for its start.
 *
 * It never forgets a large gradient, so one is cut back to a few times the usual norm. Gradients
 * are in units of the first norm, so the signals' level does not matter. */
#include "core/util.h"
#include "train/run.h"

#define FIRST_KEPT 0.9F
#define SECOND_KEPT 0.999F
#define EPSILON 1e-8F
#define MOST_NORM 2.0
#define NORM_STEP 0.05
#define AVERAGE_STEP 0.1

typedef struct {
    const anc_training *run;
    double squares[ANC_MAX_TENSORS];
    bool is_finite[ANC_MAX_TENSORS];
    float scale, rate, correction, average_step;
} update;

static anc_status measure(void *context, const anc_task *task)
{
    update *self = context;
    const anc_tensor *tensor = &self->run->model->tensors[task->index];
    const float *gradient = self->run->crew.gradient + tensor->offset;
    if (tensor->role == ANC_TENSOR_TRAINED)
        self->squares[task->index] = anc_kernels->dot(gradient, gradient, tensor->count);
    return ANC_OK;
}

static void descend(const update *self, const anc_tensor *tensor, const float *values,
                    const float *gradient, float *restrict next)
{
    const size_t size = self->run->model->size;
    const float scale = self->scale, rate = self->rate * tensor->pace,
                correction = self->correction;
    float *restrict first = self->run->moments + tensor->offset;
    float *restrict second = first + size, *restrict most = second + size;
    ANC_INDEPENDENT
    for (size_t n = 0; n < tensor->count; n++) {
        const float pull = scale * gradient[n];
        first[n] += (1 - FIRST_KEPT) * (pull - first[n]);
        second[n] += (1 - SECOND_KEPT) * (pull * pull - second[n]);
        most[n] = anc_fmaxf(second[n], most[n]);
        next[n] = values[n] - rate * first[n] / (correction * sqrtf(most[n]) + EPSILON);
    }
}

static anc_status move(void *context, const anc_task *task)
{
    update *self = context;
    const anc_training *run = self->run;
    const anc_tensor *tensor = &run->model->tensors[task->index];
    const float *values = run->model->values + tensor->offset;
    const float *gradient = run->crew.gradient + tensor->offset;
    float *next = run->earlier + tensor->offset;
    const float step = tensor->role == ANC_TENSOR_AVERAGED ? self->average_step : 0;
    if (tensor->role == ANC_TENSOR_TRAINED)
        descend(self, tensor, values, gradient, next);
    else
        for (size_t n = 0; n < tensor->count; n++)
            next[n] = (1 - step) * values[n] + step * gradient[n];
    self->is_finite[task->index] = anc_kernels->in_range(next, tensor->count);
    return ANC_OK;
}

bool anc_amsgrad_step(anc_training *run, double rate, bool is_normalising)
{
    const double count = (double)run->step + 1;
    update self = {.run = run,
                   .rate = (float)(rate / (1 - pow(FIRST_KEPT, count))),
                   .correction = (float)(1 / sqrt(1 - pow(SECOND_KEPT, count))),
                   .average_step = is_normalising ? (float)fmax(1 / count, AVERAGE_STEP) : 0};
    anc_crew_each_tensor(&run->crew, measure, &self);
    double norm = 0;
    for (size_t n = 0; n < run->model->tensor_count; n++)
        norm += self.squares[n];
    norm = sqrt(norm);
    if (!isfinite(norm))
        return false;
    if (run->unit == 0)
        run->unit = run->usual_norm = norm;
    const double kept = fmin(norm, MOST_NORM * run->usual_norm);
    if (norm > 0) {
        self.scale = (float)(kept / norm / run->unit);
        run->usual_norm += NORM_STEP * (kept - run->usual_norm);
    }

    anc_crew_each_tensor(&run->crew, move, &self);
    for (size_t n = 0; n < run->model->tensor_count; n++)
        if (!self.is_finite[n])
            return false;
    anc_exchange_weights(run);
    return true;
}
