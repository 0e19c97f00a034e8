// Sources and sinks that reach outside start by themselves only in a workspace that its user made or has
// trusted.
#pragma once

#include <cstdint>

namespace tideline::api {

/// What to do about them, as a workspace is opened. One that is held touches nothing, and its rows can be
/// read.
enum class Consent : std::uint8_t {
    Require,  ///< Refuse the workspace if any is not trusted, with a list of what they would touch.
    Ask,      ///< Hold those that are not trusted, until `CALL tideline.trust()`.
    Grant,    ///< Trust them all, from now on.
    Offline,  ///< Hold them all for this run, trusted or not.
};

}  // namespace tideline::api
