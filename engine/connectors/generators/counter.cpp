// COUNTER: 1, 2, 3, and so on.
#include "connectors/generators/generator.h"

namespace tideline::connectors {

namespace {

class Counter final : public Generator {
public:
    Counter(const GeneratorBasics& basics, std::optional<Word> kept)
        : Generator({{"counter", {{"counter", TypeId::BigInt}}, {}, !kept}}, basics), kept_(kept) {}

    void open(const std::stop_token& /*stop*/) override { act(); }

private:
    void act() override {
        add_row(0, {Datum::of(++count_)});
        if (kept_ && count_ > *kept_) add_row(0, {Datum::of(count_ - *kept_)}, -1);
    }

    std::optional<Word> kept_;
    Word count_ = 0;
};

}  // namespace

std::unique_ptr<Generator> make_counter(ConnectorOptions& options, const GeneratorBasics& basics) {
    return std::make_unique<Counter>(basics,
                                     options.number("max cardinality", 1, std::numeric_limits<Word>::max()));
}

}  // namespace tideline::connectors
