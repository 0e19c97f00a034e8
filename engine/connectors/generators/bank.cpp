// BANK: money moves between accounts, and none is made or lost.
#include "connectors/generators/generator.h"
#include "connectors/generators/random.h"

namespace tideline::connectors {

namespace {

constexpr Word kOpeningBalance = 1000;
constexpr Word kLargestTransfer = 100;
constexpr Word kMaxAccounts = 1'000'000;
constexpr Word kMaxTransfersPerTick = 100'000;

std::vector<SourceRelation> bank_relations() {
    using enum TypeId;
    const Schema entry{{"transfer_id", BigInt}, {"account_id", BigInt}, {"amount", BigInt}};
    return {{"accounts", {{"id", BigInt}, {"name", Text}, {"balance", BigInt}}},
            {"transfers",
             {{"id", BigInt},
              {"from_account", BigInt},
              {"to_account", BigInt},
              {"amount", BigInt},
              {"transfer_time", TimestampTz}},
             {},
             true},
            {"debits", entry, {}, true},
            {"credits", entry, {}, true}};
}

class Bank final : public Generator {
public:
    Bank(const GeneratorBasics& basics, Word accounts, Word transfers_per_tick, bool splits)
        : Generator(bank_relations(), basics),
          random_(basics.seed),
          balances_(accounts, kOpeningBalance),
          transfers_per_tick_(transfers_per_tick),
          splits_(splits) {}

    void open(const std::stop_token& /*stop*/) override {
        for (Word id = 1; id <= std::ssize(balances_); ++id) add_account(id, 1);
    }

private:
    enum Relation : std::uint8_t { Accounts, Transfers, Debits, Credits };

    struct Entry {
        Word transfer;
        Word account;
        Word amount;
    };

    /// When transactions are split, their credits come half a tick after their debits.
    Word interval() const override {
        const Word whole = Generator::interval();
        if (!owed_.empty()) return whole / 2;
        return splits_ && transfers_ > 0 ? whole - whole / 2 : whole;
    }

    void act() override {
        const bool is_second_half = !owed_.empty();
        for (Word i = 0; !is_second_half && i < transfers_per_tick_; ++i) start_transfer();
        if (splits_ && !is_second_half) return;
        for (const Entry& credit : std::exchange(owed_, {})) post(Credits, credit);
    }

    void start_transfer() {
        const Word accounts = std::ssize(balances_);
        const Word from = random_.between(1, accounts);
        const Word to = (from + random_.between(0, accounts - 2)) % accounts + 1;
        const Word amount = random_.between(1, kLargestTransfer);
        add_row(Transfers, {Datum::of(++transfers_), Datum::of(from), Datum::of(to), Datum::of(amount),
                            timestamp_at(now())});
        post(Debits, {transfers_, from, amount});
        owed_.push_back({transfers_, to, amount});
    }

    void post(Relation ledger, const Entry& entry) {
        add_row(ledger, {Datum::of(entry.transfer), Datum::of(entry.account), Datum::of(entry.amount)});
        add_account(entry.account, -1);
        balances_[entry.account - 1] += ledger == Credits ? entry.amount : -entry.amount;
        add_account(entry.account, 1);
    }

    void add_account(Word id, Diff diff) {
        add_row(Accounts,
                {Datum::of(id), Datum::of(fmt::format("Account {}", id)), Datum::of(balances_[id - 1])},
                diff);
    }

    Random random_;
    std::vector<Word> balances_;
    Word transfers_per_tick_;
    bool splits_;
    Word transfers_ = 0;
    std::vector<Entry> owed_;
};

}  // namespace

std::unique_ptr<Generator> make_bank(ConnectorOptions& options, const GeneratorBasics& basics) {
    const Word accounts = settle_number(options, "accounts", 10, 2, kMaxAccounts);
    const Word transfers = settle_number(options, "transfers per tick", 1, 1, kMaxTransfersPerTick);
    const bool splits = options.flag("split transactions") == true;
    if (splits && basics.tick < 2)
        throw options.invalid("tick interval", "at least 2 ms with SPLIT TRANSACTIONS");
    return std::make_unique<Bank>(basics, accounts, transfers, splits);
}

}  // namespace tideline::connectors
