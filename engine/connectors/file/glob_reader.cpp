// A file is known by its records and not by its name, so one that is rotated or compressed is not read twice.

#include "connectors/file/glob_reader.h"

#include <glob.h>
#include <xxhash.h>

#include <deque>
#include <filesystem>
#include <map>

#include "connectors/file/file_records.h"

namespace tideline::connectors {
namespace {

constexpr std::string_view kPatternCharacters = "*?[{";
constexpr Time kLookIntervalMs = 200;
/// The files that have grown most lately stay open, so that reading on in them costs only what is new.
constexpr std::size_t kMostOpenFiles = 64;
/// A file that has lost its name is remembered for a while, in case it turns up under another.
constexpr std::size_t kMostDeparted = 64;

std::uint64_t hash_of_version(const FileVersion& version) {
    return XXH3_64bits(version.data(), sizeof version);
}

/// The folders at its start that are no part of the pattern, as a plain path.
std::string folder_of_pattern(std::string_view pattern) {
    std::string plain;
    for (std::size_t i = 0;
         i < pattern.size() && kPatternCharacters.find(pattern[i]) == std::string_view::npos; ++i)
        plain += pattern[i] == '\\' && i + 1 < pattern.size() ? pattern[++i] : pattern[i];
    return plain.substr(0, plain.rfind('/') + 1);
}

void save_read(const ReadSoFar& read, PositionWriter& position) {
    position.number(read.records).number(read.digest).number(read.first).number(read.last);
}

ReadSoFar restore_read(PositionReader& position) {
    return {position.number(), position.number(), position.number(), position.number()};
}

class GlobReader final : public RecordReader {
public:
    GlobReader(std::string pattern, FileSettings settings)
        : pattern_(std::move(pattern)),
          settings_(std::move(settings)),
          folder_(folder_of_pattern(pattern_)) {}

    const Record* next(const std::stop_token& stop) override {
        if (has_ended_) return nullptr;
        if (!is_in_round_) begin_round(stop);
        for (; !round_.empty(); round_.pop_front(), ++files_done_) {
            Member& member = members_[round_.front()];
            if (!member.open && !open_member(round_.front(), member, stop)) continue;
            if (member.open->peek() != nullptr) return take(round_.front(), member);
            member.version = hash_of_version(member.open->file.version());
            keep_open(round_.front());
        }
        is_in_round_ = false;
        has_ended_ = !settings_.tail;
        return nullptr;
    }

    std::optional<Time> pause() const override {
        return settings_.tail ? std::optional(kLookIntervalMs) : std::nullopt;
    }
    bool has_ended() const override { return has_ended_; }
    std::string subject() const override { return fmt::format("files \"{}\"", pattern_); }
    std::optional<int> percent_read() const override {
        if (round_.empty()) return 100;
        const auto current = members_.find(round_.front());
        const int within =
            current != members_.end() && current->second.open ? current->second.open->percent_given() : 0;
        return static_cast<int>((100 * files_done_ + within) / (files_done_ + round_.size()));
    }

    void save(PositionWriter& position) const override {
        position.number(has_ended_ ? 1 : 0).number(members_.size());
        for (const auto& [name, member] : members_)
            save_read(member.read, position.text(name).number(member.version));
        position.number(departed_.size());
        for (const ReadSoFar& read : departed_) save_read(read, position);
    }
    void restore(PositionReader& position) override {
        has_ended_ = position.number() != 0;
        for (std::uint64_t left = position.number(); left > 0; --left) {
            Member& member = members_[position.text()];
            member.version = position.number();
            member.read = restore_read(position);
        }
        for (std::uint64_t left = position.number(); left > 0; --left)
            departed_.push_back(restore_read(position));
    }

private:
    struct Member {
        ReadSoFar read;
        std::uint64_t version = 0;  ///< The file's, when it was last read to its end.
        std::unique_ptr<FileRecords> open;
    };

    std::unique_ptr<FileRecords> open(const std::string& name, const std::stop_token& stop) const {
        return std::make_unique<FileRecords>(folder_ + name, settings_.framing, settings_.tail, stop);
    }

    /// Lists the files that have changed. All that have lost their names are noted before any is read.
    void begin_round(const std::stop_token& stop) {
        std::map<std::string, std::uint64_t> present;
        for (const std::string& path : files_matching(pattern_)) {
            try {
                present[path.substr(folder_.size())] = hash_of_version(InputFile(path, true).version());
            } catch (const Error& error) {
                if (error.state != sqlstate::kUndefinedFile) throw;
            }
        }
        std::vector<std::string> lost;
        for (auto& [name, member] : members_) {
            if (!present.contains(name) ||
                (present.at(name) != member.version && !still_has(name, member, stop)))
                lost.push_back(name);
        }
        for (const std::string& name : lost) depart(name);
        round_.clear();
        for (const auto& [name, version] : present) {
            // A file that is being compressed is there twice, and the plain one is whole.
            const bool is_packed = name.ends_with(".gz") || name.ends_with(".zst");
            if (is_packed && present.contains(name.substr(0, name.rfind('.')))) continue;
            if (!members_.contains(name) || members_.at(name).version != version) round_.push_back(name);
        }
        files_done_ = 0;
        is_in_round_ = true;
    }

    /// Whether the file of that name starts with the member's records. Throws if it has only some of them.
    bool still_has(const std::string& name, Member& member, const std::stop_token& stop) {
        if (member.open && member.open->file.refresh()) return true;
        Comparison found = compare(open(name, stop), member.read);
        member.open = std::move(found.rest);
        if (member.open) keep_open(name);
        if (member.open || !found.overlaps) return member.open != nullptr;
        throw Error(sqlstate::kObjectNotInPrerequisiteState, "file \"{}\" was edited after it was read",
                    folder_ + name)
            .with_hint("Restore its records, or read all the files again with ALTER SOURCE … RESTART.");
    }

    void depart(const std::string& name) {
        const ReadSoFar read = members_.extract(name).mapped().read;
        std::erase(kept_open_, name);
        if (read.records > 0) departed_.push_back(read);
        if (departed_.size() > kMostDeparted) departed_.pop_front();
    }

    /// False if the file has changed or gone since the round began, and so must wait for the next.
    bool open_member(const std::string& name, Member& member, const std::stop_token& stop) {
        if (!std::filesystem::exists(folder_ + name)) return false;
        for (auto read = departed_.begin(); member.read.records == 0 && read != departed_.end(); ++read) {
            std::unique_ptr<FileRecords> records = open(name, stop);
            if (!read->starts_with(records->peek())) continue;
            member.open = compare(std::move(records), *read).rest;
            if (!member.open) continue;
            member.read = *read;
            departed_.erase(read);
            return true;
        }
        return (member.open = compare(open(name, stop), member.read).rest) != nullptr;
    }

    const Record* take(const std::string& name, Member& member) {
        Record* record = member.open->take();
        record->offset = static_cast<Word>(member.read.records);
        record->part = name;
        member.read.add(*record);
        member.version = 0;
        return record;
    }

    void keep_open(const std::string& name) {
        std::erase(kept_open_, name);
        kept_open_.push_back(name);
        if (kept_open_.size() <= kMostOpenFiles) return;
        members_.at(kept_open_.front()).open.reset();
        kept_open_.pop_front();
    }

    std::string pattern_;
    FileSettings settings_;
    std::string folder_;  ///< What all matches start with. Names leave it out, so the folder can be moved.
    std::map<std::string, Member> members_;
    std::deque<ReadSoFar> departed_;
    std::deque<std::string> kept_open_;
    std::deque<std::string> round_;  ///< The files still to be read. The first is being.
    std::size_t files_done_ = 0;
    bool is_in_round_ = false;
    bool has_ended_ = false;
};

}  // namespace

bool is_pattern(std::string_view path) {
    return path.find_first_of(kPatternCharacters) != std::string_view::npos;
}

std::string escape_pattern(std::string_view path) {
    std::string escaped;
    for (const char c : path) {
        if (c == '\\' || kPatternCharacters.find(c) != std::string_view::npos) escaped += '\\';
        escaped += c;
    }
    return escaped;
}

std::vector<std::string> files_matching(const std::string& pattern) {
    glob_t found{};
    glob(pattern.c_str(), GLOB_BRACE | GLOB_NOSORT, nullptr,
         &found);  // NOLINT(concurrency-mt-unsafe): only GLOB_TILDE is
    std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    std::erase_if(paths, [](const std::string& path) {
        std::error_code unreadable;
        return !std::filesystem::is_regular_file(path, unreadable);
    });
    std::ranges::sort(paths);
    return paths;
}

std::unique_ptr<RecordReader> make_glob_reader(std::string pattern, FileSettings settings) {
    return std::make_unique<GlobReader>(std::move(pattern), std::move(settings));
}

}  // namespace tideline::connectors
