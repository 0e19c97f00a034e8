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
    /// What `set_config` has asked for since last time.
    std::vector<sql::ast::SetVariable> take_settings();
    void forget_numbers();

private:
    void note(const catalog::SequenceUse& sequence, Word number, bool is_drawn);
    Word current(const catalog::SequenceUse& sequence);
    Word last();

    std::mutex mutex_;
    std::map<std::pair<ObjectId, std::uint32_t>, Word> current_;
    std::optional<Word> last_;
    std::vector<sql::ast::SetVariable> settings_;
};

}  // namespace tideline::adapter
