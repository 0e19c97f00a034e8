#include "connectors/postgres/mark.h"

namespace tideline::connectors::postgres {

Mark Mark::for_sink(std::string_view name) const {
    Mark mark = *this;
    mark.heading_ = kResultTableHeading;
    mark.purpose_ = fmt::format(", for sink {}", name);
    return mark;
}

std::string Mark::signed_heading() const {
    return fmt::format("{} Workspace {}", heading_, workspace_);
}

std::string Mark::unsaved_ending() const {
    return fmt::format(", in memory{}.", purpose_);
}

std::string Mark::comment() const {
    const bool is_saved = is_durable_ || (was_saved_later_ && *was_saved_later_);
    return signed_heading() + (is_saved ? "." : unsaved_ending());
}

Maker Mark::maker_of(std::string_view comment) const {
    if (!comment.starts_with(heading_)) return Maker::User;
    if (comment == heading_) return Maker::UnnamedWorkspace;
    if (comment.starts_with(signed_heading())) return Maker::ThisWorkspace;
    return comment.ends_with(unsaved_ending()) ? Maker::UnsavedRun : Maker::OtherWorkspace;
}

}  // namespace tideline::connectors::postgres
