// A file system for SQLite that lives in memory, and can fill up, fail, and lose what was not synced.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

struct sqlite3_vfs;

namespace tideline::testing {

class SimulatedDisk {
public:
    explicit SimulatedDisk(unsigned seed);
    SimulatedDisk(const SimulatedDisk&) = delete;
    SimulatedDisk& operator=(const SimulatedDisk&) = delete;
    ~SimulatedDisk();

    /// As SQLite knows it.
    const std::string& name() const { return name_; }
    /// Of all files.
    std::size_t size() const;

    /// Makes a file, as if it had been there all along.
    void put(const std::string& path, const std::string& bytes) { files_[path] = {bytes, bytes}; }
    /// Each write since its file's last sync is kept, lost or torn.
    void lose_power();

    bool is_full = false;  ///< No file can grow.
    bool is_off = false;   ///< Nothing can be changed.
    /// The write that is this many from now finds the disk full, even if it needs no more room.
    std::optional<unsigned> fills_after;
    /// The write or sync that is this many from now fails; and all after it too, if `failure_lasts`.
    std::optional<unsigned> fails_after;
    bool failure_lasts = false;

private:
    struct Write {
        std::size_t offset;
        std::optional<std::string> bytes;  ///< Nothing to truncate at the offset.
    };
    struct File {
        std::string cached, durable;
        std::vector<Write> unsynced;
    };
    struct Methods;

    static void apply(const Write& write, std::string& contents);
    bool fails_now();
    bool fills_now();

    std::mt19937 random_;
    std::string name_;
    std::map<std::string, File> files_;
    std::unique_ptr<sqlite3_vfs> vfs_;
};

}  // namespace tideline::testing
