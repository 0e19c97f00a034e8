// A model of a little world, whose rows depend only on its settings and the time that it has skipped.
#pragma once

#include "connectors/definition.h"

namespace tideline::connectors {

/// What every generator is given. Times are Unix milliseconds.
struct GeneratorBasics {
    Word seed = 0;
    Word start = 0;
    Word tick = 0;
};

class Generator {
public:
    Generator(std::vector<SourceRelation> relations, const GeneratorBasics& basics);
    virtual ~Generator() = default;

    const std::vector<SourceRelation>& relations() const { return relations_; }

    /// Adds the initial contents.
    virtual void open(const std::stop_token& stop) = 0;
    Time next_tick() const { return now_ + interval(); }
    void tick() {
        now_ += interval();
        act();
    }
    /// Lets time pass with nothing happening.
    void skip(Time span) { now_ += static_cast<Word>(span); }

    std::size_t pending_rows() const { return pending_rows_; }
    SourceUpdates take();

protected:
    /// From now to the next tick.
    virtual Word interval() const { return tick_; }
    /// Adds one tick's changes.
    virtual void act() = 0;

    Word now() const { return now_; }
    void add_row(std::size_t relation, std::initializer_list<Datum> values, Diff diff = 1);
    static Datum timestamp_at(Word milliseconds) { return Datum::of(milliseconds * 1000); }

private:
    std::vector<SourceRelation> relations_;
    Word tick_;
    Word now_;
    std::vector<BlockWriter> writers_;
    std::size_t pending_rows_ = 0;
};

/// Reads a number, and fixes it in the definition even if it was left out.
Word settle_number(ConnectorOptions& options, std::string_view name, Word fallback, Word least, Word most);

/// Each leaves in `options` every value that its rows depend on.
std::unique_ptr<Generator> make_auction_house(ConnectorOptions& options, const GeneratorBasics& basics);
std::unique_ptr<Generator> make_bank(ConnectorOptions& options, const GeneratorBasics& basics);
std::unique_ptr<Generator> make_counter(ConnectorOptions& options, const GeneratorBasics& basics);
std::unique_ptr<Generator> make_tpch(ConnectorOptions& options, const GeneratorBasics& basics);

}  // namespace tideline::connectors
