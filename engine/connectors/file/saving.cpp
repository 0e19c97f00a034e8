#include "connectors/file/saving.h"

#include "connectors/framing/input_file.h"
#include "connectors/records/record_reader.h"

namespace tideline::connectors {

namespace {

constexpr std::chrono::milliseconds kSaveLookInterval{10};
/// A script may write a file in several parts, and close it after each.
constexpr std::chrono::milliseconds kQuietAfterSave{400};
constexpr std::chrono::seconds kPatienceWithChanges{3};
constexpr std::chrono::seconds kPatienceWithWriter{10};

}  // namespace

SaveOutcome await_save(const std::string& path, std::chrono::milliseconds empty_for,
                       const std::stop_token& stop) {
    const auto began = std::chrono::steady_clock::now();
    auto changed = began;
    std::optional<FileVersion> version;
    for (auto now = began;;
         wait_until(now + kSaveLookInterval, stop), now = std::chrono::steady_clock::now()) {
        bool has_writer = false;
        try {
            const InputFile file(path, true);
            has_writer = file.has_writer();
            if (std::exchange(version, file.version()) != file.version() || has_writer) changed = now;
            if (now - changed >= (file.is_empty() ? empty_for : kQuietAfterSave))
                return file.is_empty() ? SaveOutcome::Emptied : SaveOutcome::Saved;
        } catch (const Error&) {
            // An editor may remove the file before it writes another.
            version.reset();
        }
        if (has_writer ? now - began >= kPatienceWithWriter
                       : now - began >= kPatienceWithChanges && (!version || changed == now))
            return SaveOutcome::Busy;
    }
}

}  // namespace tideline::connectors
