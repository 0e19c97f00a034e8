// Lets a transaction read a source that it has created. The source itself starts only once that commits, so
// this runs a second copy of its connector, as far as the reads need. Nothing is saved, and nothing is left
// outside.
#pragma once

#include "adapter/coordinator/sources/source_runner.h"

namespace tideline::adapter {

class Preview {
public:
    Preview(const Coordinator& coordinator, const catalog::Catalog& catalog, const catalog::Object& source);
    Preview(const Preview&) = delete;
    Preview& operator=(const Preview&) = delete;

    /// Whether it has the source's contents at `time`. If not, it reads on, or throws if it cannot.
    bool reaches(Time time);
    /// Of a source that carries its own times. Zero until it has a first batch.
    Time upper() const { return upper_; }
    Time last_update() const;
    /// Of the source itself, or of one of its subsources.
    Delta contents(const catalog::Object& relation, Time time) const;

private:
    void receive(SourceCommit commit);

    std::string name_;
    std::vector<ObjectId> relations_;
    std::vector<std::vector<Delta>> updates_;  ///< By relation.
    Time upper_ = 0;
    std::optional<Task> accept_;  ///< The source reads on only once its last commit is accepted.
    std::optional<std::string> trouble_;
    std::optional<Error> memory_shortage_;
    std::optional<SourceRunner> runner_;
};

}  // namespace tideline::adapter
