#pragma once

#include <type_traits>

namespace tideline {

/// Joins lambdas into one visitor for std::visit.
template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};

template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// For a case that serves several alternatives. Unlike a default it names each, so a new one is not
/// overlooked.
template <class Alternative, class... Listed>
concept OneOf = (std::is_same_v<std::remove_cvref_t<Alternative>, Listed> || ...);

}  // namespace tideline
