// Trains a small network to tell three spirals apart, with no Python. clarray has no autograd, so
// the step works out its own gradients.
#include <clarray/clarray.h>

#include <cmath>
#include <cstdio>
#include <exception>

namespace {

using clarray::Array;
using clarray::Dims;
namespace nn = clarray::nn;

constexpr clarray::Dtype kFloat = clarray::Dtype::kFloat32;
constexpr int64_t kClasses = 3, kUnits = 64, kBatch = 256, kSteps = 2000;
constexpr double kRate = 0.05, kMomentum = 0.9;

struct Batch {
  Array points, labels;
};

Batch draw_spirals(clarray::RandomState& random) {
  const Array labels = random.integers(0, kClasses - 1, Dims{kBatch}, clarray::Dtype::kInt32);
  const Array radius = random.uniform(0.1, 1, Dims{kBatch}, kFloat);
  const Array turns = radius + astype(labels, kFloat) / kClasses;
  const Array angle = random.normal(turns * 6.2832, 0.2, {}, kFloat);
  return {clarray::stack({radius * clarray::cos(angle), radius * clarray::sin(angle)}, 1), labels};
}

class Linear {
 public:
  Linear(int64_t inputs, int64_t outputs, clarray::RandomState& random)
      : weights_(random.normal(0, std::sqrt(2.0 / static_cast<double>(inputs)),
                               Dims{inputs, outputs}, kFloat)),
        bias_(zeros({outputs}, kFloat)) {}

  Array operator()(const Array& x) const { return matmul(x, weights_) + bias_; }

  // Takes a step against `gy`, the gradient of the result for `x`, and gives the gradient of `x`.
  Array learn(const Array& x, const Array& gy) const {
    Array gx = matmul(gy, transpose(weights_));
    descend(weights_, weights_velocity_, matmul(transpose(x), gy));
    descend(bias_, bias_velocity_, sum(gy, {Dims{0}}));
    return gx;
  }

 private:
  static void descend(const Array& parameter, const Array& velocity, const Array& gradient) {
    copyto(velocity, kMomentum * velocity - kRate * gradient);
    parameter += velocity;
  }

  Array weights_, bias_;
  Array weights_velocity_ = zeros(weights_.shape(), kFloat);
  Array bias_velocity_ = zeros(bias_.shape(), kFloat);
};

void train() {
  clarray::RandomState random(1);
  const Linear hidden(2, kUnits, random), output(kUnits, kClasses, random);
  const Array classes = clarray::arange(0, kClasses, 1, clarray::Dtype::kInt32);

  const clarray::Captured step = clarray::capture([&](const std::vector<Array>& batch) {
    const Array features = nn::relu(hidden(batch[0]));
    const Array log_chances = nn::log_softmax(output(features));
    const Array wanted = astype(expand_dims(batch[1], {1}) == classes, kFloat);
    const Array error = (clarray::exp(log_chances) - wanted) / kBatch;
    hidden.learn(batch[0], nn::relu_gradient(features, output.learn(features, error)));
    return std::vector{-sum(wanted * log_chances) / kBatch};
  });
  for (int64_t n = 1; n <= kSteps; ++n) {
    const Batch batch = draw_spirals(random);
    const Array loss = step({batch.points, batch.labels})[0];
    if (n % 500 == 0) std::printf("loss %.3f\n", clarray::to_vector<float>(loss)[0]);
  }

  const Batch test = draw_spirals(random);
  const Array guesses = argmax(output(nn::relu(hidden(test.points))), {Dims{1}});
  const Array accuracy = mean(astype(guesses == test.labels, kFloat));
  std::printf("accuracy %.3f\n", clarray::to_vector<float>(accuracy)[0]);
}

}  // namespace

int main() {
  try {
    train();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
