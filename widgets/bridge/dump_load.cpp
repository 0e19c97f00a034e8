#include "bridge/dump_load.h"

#include <QFileInfo>

namespace tideline::widgets {

DumpLoad::DumpLoad(api::Engine& engine, const QString& path)
    : mailbox_([this](const api::Event& event) { receive(event); }),
      session_(engine.connect(api::Listing::Unlisted)) {
    reading_.run([path] { return read(path); },
                 [this](const std::shared_ptr<const Script>& script) {
                     script_ = script;
                     script->problem.isEmpty() ? run_next() : finish(State::Unreadable);
                 });
}

std::shared_ptr<const DumpLoad::Script> DumpLoad::read(const QString& path) try {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    const auto unreadable = [](const QString& problem) {
        return std::make_shared<Script>(Script{.problem = problem});
    };
    QFile file(path);
    // Opening a pipe would block the thread for good.
    if (const QFileInfo info(path); info.exists() && !info.isFile())
        return unreadable(tr("it is not a regular file"));
    if (!file.open(QIODevice::ReadOnly)) return unreadable(file.errorString());
    if (const std::string advice = api::advice_on_archive(file.peek(16).toStdString()); !advice.empty())
        return unreadable(QString::fromStdString(advice));
    auto script = std::make_shared<Script>();
    std::string& text = script->text;
    text.resize(static_cast<std::size_t>(file.size()));
    if (file.read(text.data(), std::ssize(text)) != std::ssize(text)) return unreadable(file.errorString());
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    script->statements = api::list_statements(text);
    return script;
} catch (const std::bad_alloc&) {
    return std::make_shared<Script>(Script{.problem = tr("it does not fit in memory")});
}

void DumpLoad::stop() {
    is_stopping_ = true;
    // A write may commit before the cancellation reaches it, so only the engine can say how that ended.
    if (state_ == State::Running) session_->cancel();
    if (state_ == State::Reading) finish(State::Stopped);
}

std::string_view DumpLoad::current_sql() const {
    const api::TextSpan span = script_->statements.at(next_).span;
    return std::string_view(script_->text).substr(span.offset, span.length);
}

QString DumpLoad::opening() const {
    return QString::fromStdString(api::opening_of(current_sql()));
}

int DumpLoad::percent_before() const {
    // A definition is short and slow, and rows are long and quick, so neither measure would do alone.
    return static_cast<int>((script_->statements.at(next_).span.offset * 50 / script_->text.size()) +
                            (next_ * 50 / statement_count()));
}

void DumpLoad::run_next() {
    if (next_ == statement_count()) return finish(State::Done);
    if (is_stopping_) return finish(State::Stopped);
    state_ = State::Running;
    session_->execute(std::string(current_sql()), mailbox_.sender());
    emit changed();
}

void DumpLoad::receive(const api::Event& event) {
    constexpr std::string_view kCanceled = "57014";
    if (const auto* notice = std::get_if<api::Notice>(&event)) {
        const QString message = QString::fromStdString(notice->message);
        if (!notices_.contains(message)) notices_ << message;
        return;
    }
    if (const auto* failure = std::get_if<api::Failure>(&event)) {
        if (is_stopping_ && failure->sqlstate == kCanceled) return finish(State::Stopped);
        refusals_.add(script_->text, script_->statements[next_], *failure);
        transaction_ = failure->status;
    } else if (const auto* done = std::get_if<api::Done>(&event)) {
        transaction_ = done->status;
    } else {
        return;
    }
    ++next_;
    run_next();
}

void DumpLoad::finish(State state) {
    if (transaction_ != api::TransactionStatus::Idle)
        notices_ << tr("a transaction was still open, so it was rolled back");
    state_ = state;
    reading_.abandon();
    session_.reset();
    emit changed();
}

}  // namespace tideline::widgets
