#include "connectors/file/rotation.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <map>

namespace tideline::connectors {

namespace {

/// A number this short counts back from the present. A longer one is a date.
constexpr std::size_t kLongestCounter = 3;

}  // namespace

std::vector<RotatedFile> rotated_files(const std::string& path) {
    const std::filesystem::path log(path);
    const RE2 pattern(
        fmt::format(R"(({0}[-._]({3})|{1}[-._]{3}{2})(?:\.(?:gz|zst|bz2|xz))?)",
                    RE2::QuoteMeta(log.filename().string()), RE2::QuoteMeta(log.stem().string()),
                    RE2::QuoteMeta(log.extension().string()), R"(\d[-\d._:T]*)"),
        RE2::Latin1);
    // A file that is being compressed is there twice, and the plain one is whole.
    std::map<std::string, std::pair<int, RotatedFile>> by_plain_name;
    std::error_code failure;
    for (std::filesystem::directory_iterator entry(log.parent_path(), failure), end; !failure && entry != end;
         entry.increment(failure)) {
        const std::string name = entry->path().filename();
        std::string plain;
        std::string suffix;
        struct stat status{};
        if (!RE2::FullMatch(name, pattern, &plain, &suffix) || stat(entry->path().c_str(), &status) != 0)
            continue;
        if (name != plain && by_plain_name.contains(plain)) continue;
        const int age = !suffix.empty() && suffix.size() <= kLongestCounter ? std::stoi(suffix) : 0;
        by_plain_name[plain] = {
            age,
            {entry->path(), status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec, !suffix.empty()}};
    }

    std::multimap<std::pair<int, std::int64_t>, RotatedFile> by_age;
    for (const auto& [name, found] : by_plain_name)
        by_age.emplace(std::pair(-found.first, found.second.modified), found.second);
    std::vector<RotatedFile> files;
    files.reserve(by_age.size());
    for (const auto& [age, file] : by_age) files.push_back(file);
    return files;
}

bool is_backup_name(std::string_view path) {
    return std::ranges::any_of(std::array{"~", ".bak", ".backup", ".orig", ".tmp"},
                               [&](const char* ending) { return path.ends_with(ending); });
}

}  // namespace tideline::connectors
