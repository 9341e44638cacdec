#include "report/page.hpp"
#include "apps/fixture.hpp"
#include "samples.hpp"

namespace yoke::test {
namespace {

using testing::AllOf;

constexpr const char* hostile = "</title></text></svg>'\"><img src=x onerror=alert(1)>&amp;{}";

/// It writes what the browser made of the page into the document.
constexpr const char* probe = R"js(<script>
const boxes = selector => [...document.querySelectorAll(selector)].map(e => [e, e.getBoundingClientRect()]);
const strays = boxes('svg text').filter(([text, box]) => {
  const frame = text.closest('svg').getBoundingClientRect();
  return box.width > 0 && (box.left < frame.left - 3 || box.right > frame.right + 3);
});
const seen = {
  captions: [...document.querySelectorAll('figcaption, h3')].map(e => e.textContent),
  dots: boxes('circle').filter(([, box]) => box.width > 1).length,
  lines: boxes('polyline').filter(([, box]) => box.width > 10).length,
  strays: strays.map(([text]) => text.textContent),
  overflow: document.documentElement.scrollWidth - innerWidth,
  foreign: document.querySelectorAll('img, link, iframe, object, [src], [href], [onerror]').length,
  scripts: document.scripts.length,
  fetched: performance.getEntriesByType('resource').length,
  colour: getComputedStyle(document.querySelector('.verdict strong')).color,
  title: document.title};
document.body.textContent = 'SEEN' + encodeURIComponent(JSON.stringify(seen)) + 'SEEN';
</script>)js";

std::string page_of(const std::vector<Json>& results) {
  std::vector<report::Run> runs;
  runs.reserve(results.size());
  for (const Json& json : results) runs.push_back(report::parse_run(json.dump()));
  return report::render_page(runs);
}

/// Every text that is not a key to something else.
void rename(Json& json, const std::string& key = "") {
  for (const char* const free : {"host", "name", "detail", "headline", "uuid", "driver", "phase"}) {
    if (key == free && json.is_string()) json = hostile;
  }
  if (!json.is_structured()) return;
  for (const auto& item : json.items()) rename(item.value(), item.key());
}

class PageInChromium : public Shell {
 protected:
  void SetUp() override {
    if (run("chromium --version").status != 0) GTEST_SKIP() << "chromium is not installed";
  }

  /// It can resolve no name, and starts no traffic of its own.
  Finished browse(const std::string& page, const std::string& action) {
    folder.write("page.html", page);
    return run(
        "HOME=$PWD chromium --headless --no-sandbox --disable-gpu --no-first-run "
        "--disable-background-networking --disable-component-update --disable-sync "
        "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile --window-size=1000,800 " +
        action + " \"file://$PWD/page.html\"");
  }

  /// Without the page's own policy, which would stop the probe, and hide a failure to escape.
  Json inspect(std::string page) {
    page.replace(page.find("Content-Security-Policy"), 7, "Ignored");
    const Finished finished = browse(page + probe, "--dump-dom");
    const std::size_t first = finished.out.find("SEEN") + 4;
    const std::string encoded = finished.out.substr(first, finished.out.rfind("SEEN") - first);
    std::string text;
    for (std::size_t at = 0; at < encoded.size(); at += encoded[at] == '%' ? 3 : 1) {
      text += encoded[at] == '%' ? static_cast<char>(std::stoi(encoded.substr(at + 1, 2), {}, 16))
                                 : encoded[at];
    }
    return Json::parse(text);
  }
};

TEST_F(PageInChromium, DrawsEveryPartWithinItsBoundsAndFetchesNothing) {
  const Json seen =
      inspect(page_of({sample("check"), sample("burn"), sample("bench"), sample("hpl")}));
  EXPECT_THAT(seen["captions"].get<std::vector<std::string>>(),
              testing::IsSupersetOf({"Roofline", "Bandwidth against size", "CUDA beside OpenCL",
                                     "Where the time went", "Timelines"}));
  EXPECT_GT(seen["dots"], 10);
  EXPECT_GT(seen["lines"], 10);
  EXPECT_EQ(seen["strays"], Json::array());
  EXPECT_LE(seen["overflow"], 0);
  EXPECT_EQ(seen["fetched"], 0);
  EXPECT_EQ(seen["foreign"], 0);
  EXPECT_EQ(seen["scripts"], 1);
  EXPECT_EQ(seen["colour"], "rgb(27, 122, 67)");
}

TEST_F(PageInChromium, NamesStayText) {
  std::vector<Json> results{sample("check"), sample("burn")};
  for (Json& json : results) rename(json);
  const Json seen = inspect(page_of(results));
  EXPECT_EQ(seen["title"], std::string("yoke report on ") + hostile);
  EXPECT_EQ(seen["foreign"], 0);
  EXPECT_EQ(seen["scripts"], 1);
}

TEST_F(PageInChromium, ACheckAndABurnPrintOnAFewSheets) {
  ASSERT_EQ(browse(page_of({sample("check"), sample("burn")}), "--print-to-pdf=page.pdf").status,
            0);
  EXPECT_THAT(file("page.pdf"), testing::StartsWith("%PDF"));
  EXPECT_THAT(std::stoi(run("grep -ac '/Type /Page$' page.pdf").out),
              AllOf(testing::Ge(2), testing::Le(4)));
}

TEST(Page, AWrongAnswerGetsNoSpeedEvenIfTheFileHasOne) {
  Json check = sample("check");
  check["result"]["checks"][0]["value"] = 777;
  EXPECT_THAT(page_of({check}), HasSubstr("777 G"));
  check["result"]["checks"][0]["verdict"] = "wrong";
  EXPECT_THAT(page_of({check}), Not(HasSubstr("777 G")));
}

TEST(Page, ARunThatWasStoppedIsNoPass) {
  Json check = sample("check");
  check["status"] = "error";
  check["error"]["message"] = "stopped by SIGTERM";
  EXPECT_THAT(page_of({check}),
              AllOf(HasSubstr("<strong>not tested</strong>"), HasSubstr("stopped by SIGTERM")));
}

TEST(Page, SaysWhenFaultsWereInjected) {
  Json burn = sample("burn");
  EXPECT_THAT(page_of({burn}), Not(HasSubstr("on purpose")));
  burn["result"]["injected_fault"] = true;
  EXPECT_THAT(page_of({burn}), HasSubstr("on purpose"));
}

TEST(Page, AFaultIsListedWithItsTimeAndPlace) {
  Json burn = sample("burn");
  burn["result"]["devices"][0]["faults"].push_back(
      {{"phase", "fft"}, {"seconds", 61.25}, {"place", "sample 3 of signal 9"}});
  EXPECT_THAT(page_of({burn}),
              testing::ContainsRegex("61.2 s.{1,20}fft.{1,20}sample 3 of signal 9"));
}

}  // namespace
}  // namespace yoke::test
