// Each step needs the one before, and is too small to share between groups. So one group does all
// the training in one launch. A work-item keeps a slice of one hidden neuron's weights in its
// registers, and the few other parameters are in the group's memory.

#define TEAM (HIDDEN * SLICES)
#define SLICE (PIXELS / SLICES)
#define PACKS (SLICE / PACK)
#define RATE ((float)LEARNING_RATE / BATCH)

// In the order that they have after the hidden weights.
#define HIDDEN_BIAS(j) (j)
#define OUTPUT_WEIGHT(k, j) (HIDDEN + (k) * HIDDEN + (j))
#define OUTPUT_BIAS(k) (HIDDEN + CLASSES * HIDDEN + (k))
#define OTHERS OUTPUT_BIAS(CLASSES)

// A neuron's error is the derivative of the loss with respect to its weighted sum.
typedef struct {
  float others[OTHERS];
  float partial_sums[BATCH][SLICES][HIDDEN];
  float activations[BATCH][HIDDEN];
  float output_errors[BATCH][CLASSES];
  float hidden_errors[BATCH][HIDDEN];
} Common;

FUNCTION float sigmoid(float sum) {
  return 1 / (1 + exp(-sum));
}

FUNCTION float weigh(const Pack* weights, GLOBAL const float* pixels) {
  Pack sums = {{0, 0, 0, 0}};
#pragma unroll
  for (int p = 0; p < PACKS; ++p) {
    const Pack pack = load_pack(pixels, p);
#pragma unroll
    for (int lane = 0; lane < PACK; ++lane) sums.at[lane] += weights[p].at[lane] * pack.at[lane];
  }
  return sums.at[0] + sums.at[1] + sums.at[2] + sums.at[3];
}

FUNCTION void descend(Pack* weights, GLOBAL const float* pixels, float change) {
#pragma unroll
  for (int p = 0; p < PACKS; ++p) {
    const Pack pack = load_pack(pixels, p);
#pragma unroll
    for (int lane = 0; lane < PACK; ++lane) weights[p].at[lane] -= change * pack.at[lane];
  }
}

FUNCTION void activate(LOCAL Common* common) {
  for (int task = item(); task < BATCH * HIDDEN; task += TEAM) {
    const int image = task / HIDDEN, j = task % HIDDEN;
    float sum = common->others[HIDDEN_BIAS(j)];
    for (int slice = 0; slice < SLICES; ++slice) sum += common->partial_sums[image][slice][j];
    common->activations[image][j] = sigmoid(sum);
  }
}

FUNCTION void find_output_errors(LOCAL Common* common, GLOBAL const int* labels) {
  for (int task = item(); task < BATCH * CLASSES; task += TEAM) {
    const int image = task / CLASSES, k = task % CLASSES;
    float sum = common->others[OUTPUT_BIAS(k)];
    for (int j = 0; j < HIDDEN; ++j) {
      sum += common->others[OUTPUT_WEIGHT(k, j)] * common->activations[image][j];
    }
    const float output = sigmoid(sum);
    common->output_errors[image][k] =
        (output - (k == labels[image] ? 1 : 0)) * output * (1 - output);
  }
}

FUNCTION void find_hidden_errors(LOCAL Common* common) {
  for (int task = item(); task < BATCH * HIDDEN; task += TEAM) {
    const int image = task / HIDDEN, j = task % HIDDEN;
    float sum = 0;
    for (int k = 0; k < CLASSES; ++k) {
      sum += common->others[OUTPUT_WEIGHT(k, j)] * common->output_errors[image][k];
    }
    const float activation = common->activations[image][j];
    common->hidden_errors[image][j] = sum * activation * (1 - activation);
  }
}

FUNCTION float derivative_by_other(LOCAL const Common* common, int image, int other) {
  if (other < OUTPUT_WEIGHT(0, 0)) return common->hidden_errors[image][other];
  if (other >= OUTPUT_BIAS(0)) return common->output_errors[image][other - OUTPUT_BIAS(0)];
  return common->output_errors[image][other / HIDDEN - 1] *
         common->activations[image][other % HIDDEN];
}

FUNCTION void descend_others(LOCAL Common* common) {
  for (int other = item(); other < OTHERS; other += TEAM) {
    float sum = 0;
    for (int image = 0; image < BATCH; ++image) sum += derivative_by_other(common, image, other);
    common->others[other] -= RATE * sum;
  }
}

// `history` gets the parameters after each stretch of steps.
KERNEL(TEAM)
train(GLOBAL const float* restrict images, GLOBAL const int* restrict labels, int count,
      GLOBAL const float* restrict start, GLOBAL float* restrict history, int stretches,
      int steps_per_stretch) {
  SHARED Common common;
  const int slice = item() / HIDDEN, j = item() % HIDDEN;
  const int own = j * PIXELS + slice * SLICE;
  Pack weights[PACKS];
#pragma unroll
  for (int p = 0; p < PACKS; ++p) weights[p] = load_pack(start + own, p);
  for (int k = item(); k < OTHERS; k += TEAM) common.others[k] = start[HIDDEN * PIXELS + k];

  for (int step = 0; step < stretches * steps_per_stretch; ++step) {
    const int first = step * BATCH % count;
    GLOBAL const float* pixels = images + first * PIXELS + slice * SLICE;
#pragma unroll 1
    for (int image = 0; image < BATCH; ++image) {
      common.partial_sums[image][slice][j] = weigh(weights, pixels + image * PIXELS);
    }
    sync_group();
    activate(&common);
    sync_group();
    find_output_errors(&common, labels + first);
    sync_group();
    find_hidden_errors(&common);
    sync_group();
    descend_others(&common);
#pragma unroll 1
    for (int image = 0; image < BATCH; ++image) {
      descend(weights, pixels + image * PIXELS, RATE * common.hidden_errors[image][j]);
    }

    if ((step + 1) % steps_per_stretch == 0) {
      GLOBAL float* kept = history + step / steps_per_stretch * (HIDDEN * PIXELS + OTHERS);
#pragma unroll
      for (int p = 0; p < PACKS; ++p) store_pack(kept + own, p, weights[p]);
      for (int k = item(); k < OTHERS; k += TEAM) kept[HIDDEN * PIXELS + k] = common.others[k];
    }
  }
}
