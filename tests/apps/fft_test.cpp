#include <cmath>
#include <numbers>

#include "apps/fixture.hpp"
#include "core/random.hpp"
#include "device/backend.hpp"
#include "io/formats/npy.hpp"
#include "verify/spectrum.hpp"

namespace yoke::test {
namespace {

const std::string spectrum = "# real imag\n11 0\n-2 3\n-3 0\n-2 -3\n";

/// A .npy file with that dictionary, and these bytes.
std::string npy(const std::string& header, const std::string& bytes) {
  return std::string(io::npy_magic) + '\1' + '\0' + static_cast<char>(header.size()) + '\0' +
         header + bytes;
}

/// 16-bit PCM at 8000 Hz, in which channel c is a tone of 440 (c + 1) Hz at half the full scale.
std::string wav(int frames, int channels) {
  const auto bytes = [](long value, int count) {
    std::string little_endian;
    for (int k = 0; k < count; ++k) little_endian += static_cast<char>(value >> 8 * k);
    return little_endian;
  };
  std::string data;
  for (int k = 0; k < frames; ++k) {
    for (int c = 0; c < channels; ++c) {
      data +=
          bytes(std::lround(16384 * std::sin(2 * std::numbers::pi * 440 * (c + 1) * k / 8000)), 2);
    }
  }
  return "RIFF" + bytes(36 + std::ssize(data), 4) + "WAVEfmt " + bytes(16, 4) + bytes(1, 2) +
         bytes(channels, 2) + bytes(8000, 4) + bytes(16000L * channels, 4) +
         bytes(2L * channels, 2) + bytes(16, 2) + "data" + bytes(std::ssize(data), 4) + data;
}

class Fft : public Shell {
 protected:
  /// The result as text, with no sign on a zero.
  std::string piped(const std::string& input, const std::string& options = "") {
    folder.write("in", input);
    const Finished finished = run("yoke fft in -q -o out.txt " + options +
                                  " && sed -E 's/-0( |$)/0\\1/g' out.txt >plain");
    EXPECT_EQ(finished.status, 0) << finished.err;
    return file("plain");
  }

  std::string refusal(const std::string& input, const std::string& options = "") {
    folder.write("in", input);
    const std::string message = error_of("yoke fft in -o never.npy " + options, 2);
    EXPECT_FALSE(std::filesystem::exists(folder.path() / "never.npy"));
    return message;
  }
};

TEST_F(Fft, FollowsNumPy) {
  EXPECT_EQ(piped("1\n2\n3\n5\n"), spectrum);
  EXPECT_EQ(piped(spectrum, "--inverse"), "# real imag\n1 0\n2 0\n3 0\n5 0\n");
  EXPECT_EQ(piped("1\n2\n3\n5\n", "--real --norm ortho"), "# real imag\n5.5 0\n-1 1.5\n-1.5 0\n");
  EXPECT_EQ(piped("11\n-2+3j\n(-3+0j)\n", "--real --inverse"), "1\n2\n3\n5\n");
  EXPECT_EQ(piped("1\n2\n3\n", "--length 2 --norm forward"), "# real imag\n1.5 0\n-0.5 0\n");
  EXPECT_EQ(piped("1\n", "--length 2"), "# real imag\n1 0\n1 0\n");
  EXPECT_EQ(piped("7\n"), "# real imag\n7 0\n");
  EXPECT_EQ(piped("1 2\n3 5\n"), "# real0 imag0 real1 imag1\n11 0 -3 0\n-5 0 1 0\n");
  EXPECT_EQ(piped("1 2\n3 5\n", "--axes -1"), "# real0 imag0 real1 imag1\n3 0 -1 0\n8 0 -2 0\n");
}

TEST_F(Fft, RunsPowersOfTwoOnOpenCl) {
  const std::string absence = device::opencl_backend().inventory().problem;
  if (!absence.empty()) GTEST_SKIP() << absence;
  EXPECT_EQ(piped("1\n2\n3\n5\n", "--device opencl"), spectrum);
  EXPECT_EQ(piped("11\n-2+3j\n-3\n", "--real --inverse --device opencl"), "1\n2\n3\n5\n");
  folder.write("in", spectrum);
  EXPECT_THAT(run("yoke fft in -o out.npy --device opencl").out,
              HasSubstr("Ran fft (Stockham) on opencl:0"));
  EXPECT_THAT(error_of("yoke fft in -o out.npy --length 6 --device opencl", 3),
              HasSubstr("not a power of two"));
}

// The benchmark suite has the same test for contiguous lines.
TEST_F(Fft, HasNoRacesAlongAStridedAxisOnOpenCl) {
  if (run("command -v oclgrind").status != 0) GTEST_SKIP() << "Oclgrind is not installed";
  const std::string absence = device::opencl_backend().inventory().problem;
  if (!absence.empty()) GTEST_SKIP() << absence;
  folder.write("in", "1 2 3\n5 8 13\n");
  const Finished finished =
      run("oclgrind --build-options -Dalways_inline=noinline --data-races --log found.log "
          "yoke fft in --real --axes 0 --length 1024 -o out.npy --device opencl --json");
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.out, HasSubstr("Oclgrind"));
  EXPECT_EQ(file("found.log"), "");
}

TEST_F(Fft, ReadsColumnsAsPeopleSaveThem) {
  EXPECT_EQ(piped("\xef\xbb\xbfVolts\r\n1\r\n\r\n2.0\r\n# a pause\r\n+3\r\n5e0"), spectrum);
  EXPECT_EQ(piped("time;\"x\"\n10:00;1\n10:01;\"2\"\n10:02; 3\n10:03;5;\n;\n", "--column 1"),
            spectrum);
  EXPECT_EQ(piped("1,0\n2,0\n3,0\n5,0\n", "--complex"), spectrum);
}

TEST_F(Fft, ReadsOnlyTheSamplesOfAnExport) {
  const std::string rows = "0,0.5\n1,1.25\n2,-2.0\n3,3.0\n4,0.75\n5,-1.0\n";
  const std::string clean = piped("0.5\n1.25\n-2\n3\n0.75\n-1\n", "--real");
  EXPECT_THAT(clean, testing::StartsWith("# real imag\n2.5 0\n"));
  for (const std::string top : {",0\n", "Model,ABC1\nSample Interval,0.001\nRecord Length,6\n",
                                "X,CH1,Start,Increment,\r\nSequence,Volt,-3.0e-03,1.0e-03\r\n"}) {
    EXPECT_EQ(piped(top + rows, "--column 1 --real"), clean) << top;
  }
  EXPECT_THAT(
      run("yoke fft in --column ch1 -o out.csv").out,
      testing::AllOf(HasSubstr("Read in: 6 samples, from line 3"), Not(HasSubstr("0.00 us"))));
  EXPECT_THAT(file("out.csv"), testing::StartsWith("real,imag\n2.5,0\n"));
  EXPECT_EQ(piped(",0\n" + rows, "--real"), clean);
  EXPECT_EQ(piped("6\n" + rows, "--column 1 --real --skip-rows 1"), clean);
  EXPECT_THAT(refusal("t,v\n0,\n" + rows, "--column 1"), HasSubstr("line 2, column 1 is empty"));
}

TEST_F(Fft, SeriesSideBySideAreNotTakenForAnImage) {
  for (const char* text : {"0 5\n0.1 2\n0.2 3\n", "left,right\n3,1\n1,2\n"}) {
    EXPECT_THAT(refusal(text), HasSubstr("--column 1")) << text;
  }
  EXPECT_EQ(piped("a,b\n1,2\n3,5\n", "--axes 0,1"), piped("1 2\n3 5\n"));
  EXPECT_EQ(piped(piped("1 2\n3 5\n"), "--real --inverse"), "1 2\n3 5\n");
}

TEST_F(Fft, AnOddLengthIsNotTakenForAnEvenOne) {
  const std::string bins = "4\n1+2j\n";
  EXPECT_THAT(refusal(bins, "--real --inverse"), HasSubstr("--length 3"));
  EXPECT_THAT(piped(bins, "--real --inverse --length 3"), testing::StartsWith("2\n-0.1547005"));
}

TEST_F(Fft, GivesASoundsFrequenciesInHertz) {
  folder.write("tone.wav", wav(2000, 1));
  const Json result = run_json("yoke fft tone.wav --real -o out.csv --plot p.svg", 0)["result"];
  EXPECT_EQ(result["samples"], 2000);
  EXPECT_EQ(result["peak_hz"], 440);
  EXPECT_EQ(result["bin_hz"], 4);
  // A sine of amplitude 1/2 has the bin -i N / 4.
  EXPECT_NEAR(std::stod(run("grep '^440,' out.csv | cut -d, -f3").out), -500, 0.01);
  EXPECT_THAT(file("p.svg"), testing::AllOf(HasSubstr(">Hz<"), HasSubstr(">4000<")));
  EXPECT_EQ(run_json("yoke fft out.csv --real --inverse -o x.npy", 0)["result"]["shape"],
            Json({2000}));

  folder.write("two.wav", wav(2000, 2));
  EXPECT_EQ(run_json("yoke fft two.wav -o x.npy", 0)["result"]["axes"].dump(), "[0]");
  EXPECT_THAT(run("gzip <two.wav | yoke fft /dev/stdin --column 1 -o x.npy").out,
              HasSubstr("Peak at 880 Hz"));
  EXPECT_THAT(refusal(wav(2000, 1).substr(0, 3000)), HasSubstr("cut short"));
  EXPECT_THAT(refusal(wav(10, 2), "--column 2"), HasSubstr("no channel '2'"));
}

TEST_F(Fft, ReadsEitherByteOrderAndEitherLayout) {
  const std::string shorts("\0\1\0\3\0\2\0\5", 8);
  EXPECT_EQ(
      piped(npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 2)}", shorts), "--axes 1"),
      piped("1 2\n3 5\n", "--axes 1"));
  folder.write("a.npy", npy("{'descr': '<f4', 'fortran_order': False, 'shape': (1, 1)}",
                            {"\0\0\x80\x3f", 4}));
  EXPECT_EQ(run_json("yoke fft a.npy -o b.npy --length 3", 0)["result"]["type"], "complex64");
  EXPECT_THAT(file("b.npy"), HasSubstr("'<c8', 'fortran_order': False, 'shape': (1, 3)"));
  folder.write("none.npy", npy("{'descr': '<f8', 'fortran_order': False, 'shape': (0, 4)}", ""));
  EXPECT_EQ(run_json("yoke fft none.npy -o b.npy --axes 1", 0)["result"]["shape"], Json({0, 4}));
}

TEST_F(Fft, ChecksEachKindAndNamesItsEngine) {
  for (const std::string options :
       {"", "--inverse --axes 2,0", "--real --norm ortho", "--real --inverse --axes 0,1",
        "--real --inverse --length 1031"}) {
    std::string bytes(std::size_t{3} * 5 * 7, ' ');
    for (SplitMix random(1); char& byte : bytes) byte = static_cast<char>(random());
    folder.write("a.npy",
                 npy("{'descr': '|i1', 'fortran_order': False, 'shape': (3, 5, 7)}", bytes));
    const Json json = run_json("yoke fft a.npy -o b.npy --device cpu " + options, 0);
    EXPECT_EQ(json["status"], "pass") << options;
    EXPECT_EQ(json["result"]["checked_bins"], 32);
    EXPECT_THAT(json["steps"].dump(), HasSubstr("fft ("));
  }
}

TEST_F(Fft, NanGivesNanAndAWarning) {
  folder.write("in", "1\nNaN\n");
  const Json json = run_json("yoke fft in -o out.csv --plot p.svg", 0);
  EXPECT_EQ(json["status"], "unchecked");
  EXPECT_THAT(json["warnings"].dump(), HasSubstr("NaN"));
  EXPECT_THAT(file("out.csv"), HasSubstr("nan,"));
  folder.write("in", "1e308\n1e308\n");
  EXPECT_THAT(error_of("yoke fft in -o out.csv", 1), HasSubstr("too large"));
}

TEST_F(Fft, PlotsThePeakAtItsFrequency) {
  folder.write("in", "1\n0\n-1\n0\n");
  EXPECT_EQ(run("yoke fft in --real --plot p.svg").status, 0);
  EXPECT_THAT(file("p.svg"), HasSubstr("points='58.0,362.0 422.0,8.0 786.0,362.0 '"));
}

TEST_F(Fft, RefusesBadInputWithItsCause) {
  EXPECT_THAT(refusal(npy("{'descr': '<f8', 'fortran_order': False, 'shape': (4,)}", "short")),
              HasSubstr("shape (4)"));
  EXPECT_THAT(refusal(npy("{'descr': '|O', 'fortran_order': False, 'shape': (1,)}", "pickle")),
              HasSubstr("not a kind of number"));
  EXPECT_THAT(refusal("1\n2\n", "--axes 1"), HasSubstr("no axis 1"));
  EXPECT_THAT(refusal("1\n2\n", "--axes x"), HasSubstr("--axes is 'x'"));
  EXPECT_THAT(refusal("1\n2\n", "--norm unit"), HasSubstr("--norm is 'unit'"));
  EXPECT_THAT(refusal("1j\n2\n", "--real"), HasSubstr("it is complex"));
  EXPECT_THAT(refusal("1\n", "--real --inverse"), HasSubstr("--length"));
  EXPECT_THAT(refusal("version https://git-lfs.github.com/spec/v1\nsize 12\n"), HasSubstr("LFS"));
  EXPECT_THAT(refusal(""), HasSubstr("no numbers"));
  EXPECT_THAT(refusal("1.O\n2\n"), HasSubstr("'1.O' is not a number"));
  EXPECT_THAT(refusal("1,2.5\n3\n"), HasSubstr("found 1 columns"));
  EXPECT_THAT(refusal("1,2,3\n4,,6\n"), HasSubstr("line 2, column 1 is empty"));
  EXPECT_THAT(refusal("1,5\n2,5\n"), HasSubstr("--decimal comma"));
  EXPECT_THAT(refusal("1 2\n", "--column 2"), HasSubstr("no column 2"));
}

TEST(FftCheck, CatchesAWrongBinAndAWrongSign) {
  ContextState context({.device = "cpu"});
  const io::Signal x{{4}, false, false, {1, 2, 3, 5}};
  io::Signal bins{{4}, true, false, {11, 0, -2, 3, -3, 0, -2, -3}};
  const FftLayout layout{{4}, {0}};
  EXPECT_TRUE(verify::check_bins(context, {FftKind::forward, layout}, x, bins).passed());
  EXPECT_FALSE(
      verify::check_bins(context, {FftKind::inverse, layout, FftNorm::forward}, x, bins).passed());
  bins.values[5] = 1e-12;
  EXPECT_FALSE(verify::check_bins(context, {FftKind::forward, layout}, x, bins).passed());
}

}  // namespace
}  // namespace yoke::test
