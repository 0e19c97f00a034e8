// What a session's expressions do as they are evaluated, on whichever thread: draw numbers and change
// settings.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "adapter/coordinator/counter.h"
#include "adapter/session/settings.h"
#include "sql/ast/statement.h"

namespace tideline::adapter {

class SideEffects : public std::enable_shared_from_this<SideEffects> {
public:
    sql::SequenceHandle open(const catalog::SequenceUse& sequence, const std::shared_ptr<Counter>& counter,
                             bool is_read_only);
    sql::SessionEffects for_statement(const Settings& settings);
    /// Gives what `set_config` has asked for.
    std::vector<sql::ast::SetVariable> end_statement();
    void forget_numbers();

private:
    void note(const catalog::SequenceUse& sequence, Word number, bool is_drawn);
    Word current(const catalog::SequenceUse& sequence);
    Word last();

    std::mutex mutex_;
    std::map<std::pair<ObjectId, std::uint32_t>, Word> current_;
    std::optional<Word> last_;
    std::map<std::pair<ObjectId, std::uint32_t>, std::size_t>
        draws_;  ///< In this statement, since each was last read.
    std::vector<sql::ast::SetVariable> settings_;
};

}  // namespace tideline::adapter
