#include "adapter/session/cursor.h"

#include "adapter/session/statements.h"

namespace tideline::adapter {

Async run_read(Execution& execution, const ReadSource& source) {
    if (const auto* select = std::get_if<ast::SelectStatement>(&source))
        return run_select(execution, *select);
    return run_subscribe(execution, std::get<ast::Subscribe>(source));
}

Async describe_without_rows(Execution& execution, const ReadSource& source) {
    Execution inner = execution;
    inner.emit = [&](const Event& event) { execution.announce({}, std::get<Described>(event).parameters); };
    co_await run_read(inner, source);
}

Cursor::Cursor(Execution opener, const ReadSource& source)
    : execution_(std::move(opener)), reading_(read(source)) {
    execution_.emit = [this](const Event& event) {
        if (const auto* started = std::get_if<Started>(&event)) {
            rows_.emplace(*started);
            dependencies_ = started->dependencies;
        }
        if (rows_) rows_->push(event);
        wake_();
    };
}

Async Cursor::read(const ReadSource& source) {
    try {
        co_await run_read(execution_, source);
    } catch (const std::exception&) {
        failure_ = std::current_exception();
    }
    ended_ = true;
    wake_();
}

Async Cursor::open() {
    reading_.start();
    while (!rows_ && !ended_) {
        Signal changed(execution_.coordinator.executor());
        on_change(changed.trigger());
        co_await changed;
    }
    if (!rows_) check_succeeded();
}

void Cursor::check_succeeded() const {
    if (failure_) std::rethrow_exception(failure_);
}

Async Cursor::fetch(Execution& execution, std::optional<std::size_t> count,
                    std::optional<std::chrono::milliseconds> timeout) {
    // A fetch that was canceled took its rows with it, and going on would leave a silent gap.
    if (fetching_)
        throw Error(sqlstate::kObjectNotInPrerequisiteState,
                    "the cursor cannot be used after a FETCH that failed");
    if (count == 0 && has_moved_)
        throw Error(sqlstate::kObjectNotInPrerequisiteState, "cursor can only scan forward");
    fetching_ = true;

    Executor& executor = execution.coordinator.executor();
    const auto expired = std::make_shared<bool>(timeout && timeout->count() == 0);
    if (timeout && !*expired) {
        executor.post_after(*timeout, [this, weak = std::weak_ptr(expired)] {
            if (const auto flag = weak.lock()) {
                *flag = true;
                wake_();
            }
        });
    }
    const auto wanted = static_cast<Diff>(std::min<std::size_t>(count.value_or(SIZE_MAX), INT64_MAX));
    BlockWriter out(types_of(rows_->columns()));
    Diff taken = take(out, wanted);
    while (taken < wanted && !ended_ && (timeout ? !*expired : taken == 0)) {
        Signal changed(executor);
        on_change(changed.trigger());
        co_await changed;
        taken += take(out, wanted - taken);
    }
    if (taken == 0 && wanted > 0) check_succeeded();

    fetching_ = false;
    has_moved_ |= taken > 0;
    rows_->acknowledge();
    for (BlockPtr& block : out.take()) execution.emit(ResultRows{std::move(block)});
    execution.tag = fmt::format("FETCH {}", taken);
}

Diff Cursor::take(BlockWriter& out, Diff most) {
    Diff taken = 0;
    while (taken < most && !rows_->empty()) {
        const Diff copies = std::min(rows_->front_copies(), most - taken);
        Block& block = out.next();
        for (std::size_t i = 0; i < block.width(); ++i) block.column(i).push(rows_->front(i));
        block.diffs().push_back(copies);
        rows_->pop(copies);
        taken += copies;
    }
    return taken;
}

}  // namespace tideline::adapter
