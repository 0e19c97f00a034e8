// TPCH: the benchmark's eight tables. Each tick removes the oldest orders and adds as many new ones.
// Sizes, keys and ranges follow the specification, but the rows are not those that its dbgen makes.
#include <fmt/ranges.h>

#include "connectors/generators/generator.h"
#include "connectors/generators/random.h"
#include "connectors/generators/tpch_words.h"
#include "core/values/numbers/floating.h"
#include "core/values/numbers/numeric.h"
#include "core/values/times/datetime.h"

namespace tideline::connectors {

namespace {

constexpr Word kSuppliersPerPart = 4;
constexpr Word kMaxOrdersPerTick = 10'000;

std::vector<SourceRelation> tpch_relations() {
    using enum TypeId;
    Type money = Numeric;
    money.precision = 15;
    money.scale = 2;
    return {
        {"region", {{"r_regionkey", Integer}, {"r_name", Text}, {"r_comment", Text}}},
        {"nation",
         {{"n_nationkey", Integer}, {"n_name", Text}, {"n_regionkey", Integer}, {"n_comment", Text}}},
        {"supplier",
         {{"s_suppkey", BigInt},
          {"s_name", Text},
          {"s_address", Text},
          {"s_nationkey", Integer},
          {"s_phone", Text},
          {"s_acctbal", money},
          {"s_comment", Text}}},
        {"customer",
         {{"c_custkey", BigInt},
          {"c_name", Text},
          {"c_address", Text},
          {"c_nationkey", Integer},
          {"c_phone", Text},
          {"c_acctbal", money},
          {"c_mktsegment", Text},
          {"c_comment", Text}}},
        {"part",
         {{"p_partkey", BigInt},
          {"p_name", Text},
          {"p_mfgr", Text},
          {"p_brand", Text},
          {"p_type", Text},
          {"p_size", Integer},
          {"p_container", Text},
          {"p_retailprice", money},
          {"p_comment", Text}}},
        {"partsupp",
         {{"ps_partkey", BigInt},
          {"ps_suppkey", BigInt},
          {"ps_availqty", Integer},
          {"ps_supplycost", money},
          {"ps_comment", Text}}},
        {"orders",
         {{"o_orderkey", BigInt},
          {"o_custkey", BigInt},
          {"o_orderstatus", Text},
          {"o_totalprice", money},
          {"o_orderdate", Date},
          {"o_orderpriority", Text},
          {"o_clerk", Text},
          {"o_shippriority", Integer},
          {"o_comment", Text}}},
        {"lineitem",
         {{"l_orderkey", BigInt},
          {"l_partkey", BigInt},
          {"l_suppkey", BigInt},
          {"l_linenumber", Integer},
          {"l_quantity", money},
          {"l_extendedprice", money},
          {"l_discount", money},
          {"l_tax", money},
          {"l_returnflag", Text},
          {"l_linestatus", Text},
          {"l_shipdate", Date},
          {"l_commitdate", Date},
          {"l_receiptdate", Date},
          {"l_shipinstruct", Text},
          {"l_shipmode", Text},
          {"l_comment", Text}}},
    };
}

Value hundredths(Word count) {
    return Value(Numeric(count, 2).encode());
}

/// Draws in the order written, which the arguments of a call do not promise.
template <class... Lists>
Value phrase_from(Random& random, const Lists&... lists) {
    return Value(fmt::to_string(fmt::join(std::array{random.pick(lists)...}, " ")));
}

Value random_comment(Random& random, Word most_words) {
    std::string text(random.pick(tpch::kCommentWords));
    for (Word left = random.between(2, most_words); left > 1; --left)
        text.append(" ").append(random.pick(tpch::kCommentWords));
    return Value(std::move(text));
}

Value random_address(Random& random) {
    const Word number = random.between(1, 9999);
    return Value(fmt::format("{} {} quay", number, random.pick(tpch::kColors)));
}

Value random_phone(Random& random, Word nation) {
    const std::array groups{nation + 10, random.between(100, 999), random.between(100, 999),
                            random.between(1000, 9999)};
    return Value(fmt::to_string(fmt::join(groups, "-")));
}

Word retail_cents(Word part) {
    return 90'000 + part / 10 % 20'001 + 100 * (part % 1000);
}

class Tpch final : public Generator {
public:
    Tpch(const GeneratorBasics& basics, double scale, Word orders_per_tick)
        : Generator(tpch_relations(), basics),
          seed_(basics.seed),
          suppliers_(std::llround(scale * 10'000)),
          orders_per_tick_(orders_per_tick) {}

    void open(const std::stop_token& stop) override {
        Random random(seed_);
        add_places(random);
        for (Word key = 1; key <= suppliers_; ++key) add_supplier(random, key);
        for (Word key = 1; key <= customers() && !stop.stop_requested(); ++key) add_customer(random, key);
        for (Word key = 1; key <= parts() && !stop.stop_requested(); ++key) add_part(random, key);
        for (Word key = 1; key <= orders() && !stop.stop_requested(); ++key) add_order(key, 1);
    }

private:
    enum Relation : std::uint8_t { Region, Nation, Supplier, Customer, Part, PartSupp, Orders, LineItem };

    Word customers() const { return suppliers_ * 15; }
    Word parts() const { return suppliers_ * 20; }
    Word orders() const { return suppliers_ * 150; }
    Word supplier_of(Word part, Word which) const {
        return (part + which * (suppliers_ / kSuppliersPerPart)) % suppliers_ + 1;
    }

    void act() override {
        for (Word i = 0; i < orders_per_tick_; ++i) {
            add_order(++removed_orders_, -1);
            add_order(removed_orders_ + orders(), 1);
        }
    }

    void add_places(Random& random) {
        for (Word key = 0; const std::string_view name : tpch::kRegions)
            add_row(Region, {Datum::of(key++), Datum::of(name), random_comment(random, 12)});
        for (Word key = 0; const tpch::Nation& nation : tpch::kNations)
            add_row(Nation, {Datum::of(key++), Datum::of(nation.name), Datum::of(nation.region),
                             random_comment(random, 12)});
    }

    void add_supplier(Random& random, Word key) {
        const Word nation = random.between(0, 24);
        const bool has_complaints = random.between(1, 200) == 1;
        add_row(
            Supplier,
            {Datum::of(key), Value(fmt::format("Supplier#{:09}", key)), random_address(random),
             Datum::of(nation), random_phone(random, nation), hundredths(random.between(-99'999, 999'999)),
             Value(random_comment(random, 8).bytes() + (has_complaints ? " Customer Complaints" : ""))});
    }

    void add_customer(Random& random, Word key) {
        const Word nation = random.between(0, 24);
        add_row(Customer, {Datum::of(key), Value(fmt::format("Customer#{:09}", key)), random_address(random),
                           Datum::of(nation), random_phone(random, nation),
                           hundredths(random.between(-99'999, 999'999)),
                           Datum::of(random.pick(tpch::kSegments)), random_comment(random, 12)});
    }

    void add_part(Random& random, Word key) {
        using namespace tpch;
        const Word maker = random.between(1, 5);
        add_row(Part,
                {Datum::of(key), phrase_from(random, kColors, kColors, kColors, kColors, kColors),
                 Value(fmt::format("Manufacturer#{}", maker)),
                 Value(fmt::format("Brand#{}{}", maker, random.between(1, 5))),
                 phrase_from(random, kTypeSizes, kTypeFinishes, kTypeMetals),
                 Datum::of(random.between(1, 50)), phrase_from(random, kContainerSizes, kContainerKinds),
                 hundredths(retail_cents(key)), random_comment(random, 3)});
        for (Word which = 0; which < kSuppliersPerPart; ++which) {
            add_row(PartSupp,
                    {Datum::of(key), Datum::of(supplier_of(key, which)), Datum::of(random.between(1, 9999)),
                     hundredths(random.between(100, 100'000)), random_comment(random, 20)});
        }
    }

    /// An order depends only on the seed and its key, so it can be made again to be retracted.
    void add_order(Word key, Diff diff) {
        Random random(static_cast<std::uint64_t>(seed_) * 0x9E3779B97F4A7C15 + key);
        const Word ordered = random.between(first_day_, last_order_day_);
        const Word lines = random.between(1, 7);
        Word total = 0;
        Word open_lines = 0;
        for (Word line = 1; line <= lines; ++line) {
            const Word part = random.between(1, parts());
            const Word quantity = random.between(1, 50);
            const Word discount = random.between(0, 10);
            const Word tax = random.between(0, 8);
            const Word shipped = ordered + random.between(1, 121);
            const Word received = shipped + random.between(1, 30);
            const std::string_view return_flag = random.between(0, 1) == 0 ? "R" : "A";
            const Word price = quantity * retail_cents(part);
            total += price * (100 - discount) * (100 + tax) / 10'000;
            open_lines += shipped > current_day_ ? 1 : 0;
            add_row(LineItem,
                    {Datum::of(key), Datum::of(part),
                     Datum::of(supplier_of(part, random.between(0, kSuppliersPerPart - 1))), Datum::of(line),
                     hundredths(quantity * 100), hundredths(price), hundredths(discount), hundredths(tax),
                     Datum::of(received > current_day_ ? "N" : return_flag),
                     Datum::of(shipped > current_day_ ? "O" : "F"), Datum::of(shipped),
                     Datum::of(ordered + random.between(30, 90)), Datum::of(received),
                     Datum::of(random.pick(tpch::kInstructions)), Datum::of(random.pick(tpch::kShipModes)),
                     random_comment(random, 5)},
                    diff);
        }
        // Every third customer never orders.
        const Word drawn = random.between(1, customers());
        const std::string_view if_any_open = open_lines == lines ? "O" : "P";
        add_row(Orders,
                {Datum::of(key), Datum::of(drawn % 3 == 0 ? drawn - random.between(1, 2) : drawn),
                 Datum::of(open_lines == 0 ? "F" : if_any_open), hundredths(total), Datum::of(ordered),
                 Datum::of(random.pick(tpch::kPriorities)),
                 Value(fmt::format("Clerk#{:09}", random.between(1, suppliers_ / 10))), Datum::of(Word{0}),
                 random_comment(random, 8)},
                diff);
    }

    Word seed_;
    Word suppliers_;
    Word orders_per_tick_;
    Word removed_orders_ = 0;
    Word first_day_ = parse_date("1992-01-01");
    Word last_order_day_ = parse_date("1998-08-02");
    Word current_day_ = parse_date("1995-06-17");
};

}  // namespace

std::unique_ptr<Generator> make_tpch(ConnectorOptions& options, const GeneratorBasics& basics) {
    options.settle("scale factor", "0.01");
    const double scale = to_double(options.value("scale factor", TypeId::Double)->word());
    if (std::isnan(scale) || scale < 0.001 || scale > 10)
        throw options.invalid("scale factor", "from 0.001 to 10");
    return std::make_unique<Tpch>(basics, scale,
                                  settle_number(options, "orders per tick", 1, 0, kMaxOrdersPerTick));
}

}  // namespace tideline::connectors
