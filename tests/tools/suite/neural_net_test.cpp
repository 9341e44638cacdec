#include "fixture.hpp"
#include "io/pack.hpp"
#include "suite/neural_net/mnist.hpp"
#include "suite/neural_net/reference.hpp"
#include "suite/verify.hpp"
#include "support/files.hpp"
#include "yoke/error.hpp"

namespace yoke::test {
namespace {

namespace net = suite::neural_net;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string idx_file(std::initializer_list<Index> header, const std::string& items) {
  std::string bytes;
  for (const Index word : header) {
    for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(word >> shift);
  }
  return bytes + items;
}

std::string gzipped(const std::string& bytes) {
  const io::ReadOptions options;
  return io::compressed(bytes, io::Compression::gzip, io::Job("test", "write", options));
}

class Mnist : public testing::Test {
 protected:
  static constexpr const char* images_name = "train-images-idx3-ubyte";
  static constexpr const char* labels_name = "train-labels-idx1-ubyte";

  [[nodiscard]] net::Digits read() const { return net::read_mnist(folder.path(), "train", 2); }

  void expect_the_first_two() const {
    const net::Digits digits = read();
    EXPECT_THAT(digits.labels, ElementsAre(7, 9));
    ASSERT_EQ(digits.images.size(), 2 * 784);
    EXPECT_EQ(digits.image(0)[783], 1);
    EXPECT_EQ(digits.image(1)[0], 0.2F);
  }

  void expect_refusal(const char* name, const std::string& bytes, const std::string& cause) {
    folder.write(images_name, images);
    folder.write(labels_name, labels);
    folder.write(name, bytes);
    EXPECT_THAT([&] { return read(); },
                ThrowsMessage<InputError>(AllOf(HasSubstr(name), HasSubstr(cause))));
  }

  void write_set(const std::string& set, const net::Digits& digits) {
    std::string ink;
    for (const float pixel : digits.images) ink += static_cast<char>(std::lround(255 * pixel));
    folder.write(set + "-images-idx3-ubyte", idx_file({0x803, digits.size(), 28, 28}, ink));
    folder.write(set + "-labels-idx1-ubyte",
                 idx_file({0x801, digits.size()}, {digits.labels.begin(), digits.labels.end()}));
  }

  ScratchFolder folder;
  std::string pixels = std::string(784, '\xff') + std::string(784, 51) + std::string(784, 0);
  std::string images = idx_file({0x803, 3, 28, 28}, pixels);
  std::string labels = idx_file({0x801, 3}, {7, 9, 0});
};

TEST_F(Mnist, ReadsPlainFiles) {
  folder.write(images_name, images);
  folder.write(labels_name, labels);
  expect_the_first_two();
}

TEST_F(Mnist, ReadsGzippedAndRenamedFiles) {
  folder.write("train-images-idx3-ubyte.gz", gzipped(images));
  folder.write("train-labels.idx1-ubyte", labels);
  expect_the_first_two();
}

TEST_F(Mnist, PassesOverAFolderThatHasAFilesName) {
  folder.write(std::filesystem::path(images_name) / "other", "");
  folder.write("train-images.idx3-ubyte", images);
  folder.write(labels_name, labels);
  expect_the_first_two();
}

TEST_F(Mnist, NamesAMissingFile) {
  folder.write(images_name, images);
  EXPECT_THAT([&] { return read(); }, ThrowsMessage<InputError>(HasSubstr(labels_name)));
}

TEST_F(Mnist, RefusesDamagedFiles) {
  expect_refusal(images_name, "", "ends inside its header");
  expect_refusal(images_name, labels, "not an IDX file of images");
  expect_refusal(labels_name, images, "not an IDX file of labels");
  expect_refusal(images_name, idx_file({0x803, 3, 14, 56}, pixels), "28 x 28");
  expect_refusal(images_name, idx_file({0x803, 0xffff'ffff, 28, 28}, pixels), "cut short");
  expect_refusal(images_name, images + '\n', "goes on after its 3 images");
  expect_refusal(labels_name, idx_file({0x801, 1}, {7}), "has 1 labels, but 2 are needed");
  expect_refusal(labels_name, idx_file({0x801, 2}, {7, 10}), "label 2 is 10");
}

TEST_F(Mnist, RefusesAFileThatIsCutAnywhere) {
  for (const std::string& whole : {labels, gzipped(labels)}) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      expect_refusal(labels_name, whole.substr(0, size), "");
    }
  }
}

TEST_F(Mnist, TheBenchmarkFailsIfTheNetworkCannotReadTheTestDigits) {
  write_set("train", net::generate_digits(5000, 5, 3));
  net::Digits test = net::generate_digits(1000, 6, 3);
  write_set("t10k", test);
  const suite::Settings settings{.size_class = 1, .mnist = folder.path().string()};
  CheckContext check("cpu");
  expect_verified(check.run("NeuralNet", settings));

  for (int& label : test.labels) label = (label + 1) % net::classes;
  write_set("t10k", test);
  EXPECT_THAT(check.run("NeuralNet", settings).results.at(0).headline().failure,
              HasSubstr("of the test digits"));
}

/// Half the squared error, as a mean over the digits.
double loss(const std::vector<double>& values, const net::Digits& digits) {
  const auto layer = [&](const std::vector<double>& inputs, int neurons, int weight, int bias) {
    std::vector<double> outputs(neurons);
    for (double& output : outputs) {
      double sum = values[bias++];
      for (const double input : inputs) sum += input * values[weight++];
      output = (1 + std::tanh(sum / 2)) / 2;
    }
    return outputs;
  };
  double total = 0;
  for (Index k = 0; k < digits.size(); ++k) {
    const std::vector<double> image(digits.image(k), digits.image(k) + net::pixels);
    std::vector<double> misses =
        layer(layer(image, net::hidden, net::hidden_weights, net::hidden_biases), net::classes,
              net::output_weights, net::output_biases);
    misses[digits.labels[k]] -= 1;
    for (const double miss : misses) total += miss * miss / 2;
  }
  return total / static_cast<double>(digits.size());
}

TEST(NeuralNet, AStepGoesDownTheSlopeOfTheLoss) {
  const net::Digits digits = net::generate_digits(net::batch, 1, 1);
  std::vector<float> start(net::parameters);
  for (int k = 0; k < net::parameters; ++k) {
    start[k] = static_cast<float>(suite::random_unit(1, k) - 0.5);
  }
  net::Reference network(start);
  network.train(digits, {0, 1});

  constexpr double step = 1e-5;
  for (int k = 0; k < net::parameters; k += k < net::hidden_biases - 211 ? 211 : 3) {
    std::vector<double> values(start.begin(), start.end());
    values[k] += step;
    const double above = loss(values, digits);
    values[k] -= 2 * step;
    const double slope = (above - loss(values, digits)) / (2 * step);
    EXPECT_NEAR(network.values()[k], start[k] - 3 * slope, 1e-8) << k;
  }
}

}  // namespace
}  // namespace yoke::test
