// A Socket over Asio. Only server.cpp includes this.
#pragma once

#include <asio/generic/stream_protocol.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <asio/write.hpp>

#include "core/system/runtime.h"
#include "wire/transport/socket.h"

namespace tideline::wire {

/// It keeps reading while a query runs, since that is how it learns that the client has gone.
class AsioSocket final : public Socket, public std::enable_shared_from_this<AsioSocket> {
public:
    using Stream = asio::generic::stream_protocol::socket;

    explicit AsioSocket(Stream stream)
        : stream_(std::move(stream)), login_timer_(stream_.get_executor(), kLoginTime) {}

    void start(Task on_closed) {
        on_closed_ = std::move(on_closed);
        login_timer_.async_wait([self = shared_from_this()](std::error_code canceled) {
            if (!canceled) self->close();
        });
        read_ahead();
    }

    std::string_view input() const override { return std::string_view(input_).substr(consumed_); }

    void consume(std::size_t bytes) override {
        consumed_ += bytes;
        if (consumed_ >= input_.size() / 2) {
            input_.erase(0, std::exchange(consumed_, 0));
            if (bytes > kReadAheadBytes) input_.shrink_to_fit();
        }
        wanted_ = 0;
        read_ahead();
    }

    Async<> fill(std::size_t bytes) override {
        wanted_ = bytes;
        read_ahead();
        while (input().size() < bytes) co_await readable_.wait();
    }

    Async<> write(std::string_view bytes) override {
        start_writing(bytes);
        co_await written_.wait();
    }

    void admit() override { login_timer_.cancel(); }

    void close() override {
        if (!stream_.is_open()) return;
        std::error_code failure;
        failure = stream_.close(failure);
        login_timer_.cancel();
        asio::post(stream_.get_executor(), std::exchange(on_closed_, nullptr));
    }

private:
    static constexpr std::size_t kReadAheadBytes = std::size_t{1} << 20;
    static constexpr std::chrono::seconds kLoginTime{60};

    void read_ahead() {
        if (reading_ || !stream_.is_open()) return;
        if (input().size() >= std::max(wanted_, kReadAheadBytes)) {
            watch_for_hang_up();
            return;
        }
        reading_ = true;
        stream_.async_read_some(asio::buffer(piece_),
                                [self = shared_from_this()](std::error_code failure, std::size_t bytes) {
                                    self->reading_ = false;
                                    if (!self->survives(failure)) return;
                                    self->input_.append(self->piece_.data(), bytes);
                                    self->readable_.wake();
                                    self->read_ahead();
                                });
    }

    void watch_for_hang_up() {
        if (std::exchange(watching_, true)) return;
        stream_.async_wait(Stream::wait_error,
                           [self = shared_from_this()](std::error_code) { self->close(); });
    }

    /// Even a write that finishes at once resumes through the event loop, which gives others a turn.
    void start_writing(std::string_view bytes) {
        asio::async_write(stream_, asio::buffer(bytes),
                          [self = shared_from_this()](std::error_code failure, std::size_t) {
                              if (self->survives(failure)) self->written_.wake();
                          });
    }

    bool survives(std::error_code failure) {
        if (failure) close();
        return stream_.is_open();
    }

    Stream stream_;
    asio::steady_timer login_timer_;
    Task on_closed_;
    std::array<char, std::size_t{64} << 10> piece_{};
    std::string input_;
    std::size_t consumed_ = 0;
    std::size_t wanted_ = 0;
    bool reading_ = false;
    bool watching_ = false;
    Signal readable_, written_;
};

}  // namespace tideline::wire
