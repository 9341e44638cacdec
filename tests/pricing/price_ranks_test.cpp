// A book that is split across ranks.

#include <numeric>

#include "apps/under_mpirun.hpp"
#include "desk_book.hpp"
#include "pricing/distributed_book.hpp"
#include "pricing/pricer.hpp"
#include "pricing/sample_book.hpp"
#include "support/thread_ranks.hpp"

namespace yoke::test {
namespace {

std::vector<double> prices_of(std::span<const Quote> quotes) {
  std::vector<double> prices(quotes.size());
  std::ranges::transform(quotes, prices.begin(), &Quote::price);
  return prices;
}

/// Expects the prices of one process, to the last bit. Returns each rank's flops.
std::vector<double> price_on_ranks(int size, std::span<const Contract> book) {
  const PricingOptions options{.tolerance = 1e-3};
  ContextState alone({.device = "cpu"});
  const std::vector<double> expected = prices_of(pricing::price(alone, book, options));
  std::vector<double> flops(size);
  on_ranks(size, [&](const comm::Group& ranks) {
    ContextState context({.device = "cpu", .threads = 1});
    const bool leads = ranks.rank() == 0;
    const pricing::DistributedBook dealt(ranks, book.first(leads ? book.size() : 0));
    const std::vector<Quote> quotes =
        dealt.collect(pricing::price(context, dealt.local_contracts(), options), context.ledger());
    EXPECT_EQ(prices_of(quotes), leads ? expected : std::vector<double>());
    for (const Step& step : context.ledger().steps()) flops[ranks.rank()] += step.flops;
  });
  return flops;
}

TEST(DistributedBook, GivesThePricesOfOneProcessThoughRanksHaveNothing) {
  for (const int size : {1, 2, 5}) {
    for (const Index count : {0, 1, 3, 41}) price_on_ranks(size, pricing::sample_book(count, 7));
  }
}

TEST(DistributedBook, CarriesMarketsBarriersAndDates) {
  DeskBook desk(2);
  std::vector<Contract> book;
  for (int k = 0; k < 6; ++k) {
    Contract contract = desk.vanilla(static_cast<Contract::Exercise>(k % 3));
    if (k % 2 == 0) desk.add_barrier(contract);
    book.insert(book.end(), 3, contract);
  }
  price_on_ranks(2, book);
}

TEST(DistributedBook, BalancesTheWorkWhetherTheAmericansAlternateOrComeLast) {
  std::vector<Contract> book = pricing::sample_book(1200, 3);
  const auto expect_balance = [&] {
    const std::vector<double> flops = price_on_ranks(4, book);
    EXPECT_LT(std::ranges::max(flops), 1.25 * std::reduce(flops.begin(), flops.end()) / 4);
  };
  expect_balance();
  std::ranges::sort(book, {}, &Contract::exercise);
  expect_balance();
}

class PriceOnRanks : public UnderMpirun {
 protected:
  PriceOnRanks() {
    folder.write("book.csv",
                 "id,payoff,exercise,spot,strike,maturity,volatility,rate\n"
                 "a,put,american,36,40,1,0.2,0.06\n"
                 "b,call,european,100,100,0.1,0.25,0.1\n"
                 "c,put,american,36,40,1,20,0.06\n"
                 "d,straddle,american,50,45,2,0.3,0.02\n"
                 "e,put,european,44,40,2,0.4,0.06\n");
  }
};

TEST_F(PriceOnRanks, WritesWhatOneProcessDoesAndNamesABadRowOnce) {
  const std::string command = "yoke price book.csv --greeks --device cpu -q";
  const Finished alone = run(command);
  EXPECT_THAT(alone.out, HasSubstr("0.06,4.486"));
  EXPECT_EQ(error_from(mpirun(3) + command + " >priced.csv", 2), alone.err);
  EXPECT_EQ(file("priced.csv"), alone.out);
}

TEST_F(PriceOnRanks, ImpliesVolatilitiesAndShocksAsOneProcessDoes) {
  folder.write("book.csv",
               "payoff,exercise,spot,strike,maturity,rate,market_price,quantity\n"
               "put,american,36,40,1,0.06,4.5,2\nstraddle,american,36,40,1,0.06,9,-1\n");
  const std::string command = "yoke price book.csv --device cpu -q --ladder ";
  const Finished alone = run(command + "alone.csv");
  EXPECT_EQ(alone.status, 0);
  EXPECT_EQ(run(mpirun(2) + command + "ranks.csv").out, alone.out);
  EXPECT_EQ(file("ranks.csv"), file("alone.csv"));
}

TEST_F(PriceOnRanks, ReportsEachRanksLedger) {
  const Json result = run_json(
      "sed -i /^c/d book.csv; " + mpirun(2) + "yoke price book.csv --device cpu", 0)["result"];
  EXPECT_EQ(result["priced"], 4);
  ASSERT_EQ(result["ranks"].size(), 2);
  EXPECT_EQ(result["ranks"][1]["steps"][0]["name"], "sweep");
  EXPECT_GT(result["ranks"][1]["steps"][0]["flops"], 0);
}

TEST_F(PriceOnRanks, AFailureOnAnyRankGivesOneMessageAndNoFile) {
  EXPECT_THAT(error_from(mpirun(3) + "yoke price absent.csv", 2), HasSubstr("absent.csv"));
  const std::string program = "yoke price book.csv -o out.csv --device ";
  EXPECT_THAT(error_from(mpirun(2) + program + "cpu : -np 1 " + program + "cuda:99", 3),
              HasSubstr("error: rank 2"));
  EXPECT_NE(run("test -e out.csv").status, 0);
}

}  // namespace
}  // namespace yoke::test
