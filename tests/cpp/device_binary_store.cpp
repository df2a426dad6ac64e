#include <gtest/gtest.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <random>
#include <thread>

#ifndef _WIN32
#include <sys/resource.h>
#endif

#include "runtime/binary_store.h"

namespace clarray::runtime {
namespace {

namespace fs = std::filesystem;

class DiskCache : public testing::Test {
 protected:
  ~DiskCache() override { fs::remove_all(folder_); }

  uint64_t bytes_on_disk() const {
    uint64_t bytes = 0;
    for (const fs::directory_entry& file : fs::directory_iterator(kernels_)) {
      bytes += file.file_size();
    }
    return bytes;
  }

  void age_every_file() const {
    for (const fs::directory_entry& file : fs::directory_iterator(kernels_)) {
      fs::last_write_time(file, file.last_write_time() - std::chrono::hours(1));
    }
  }

  const fs::path folder_ = fs::path(testing::TempDir()) / std::to_string(std::random_device()());
  const fs::path kernels_ = folder_ / "kernels";
};

TEST_F(DiskCache, StaysWithinItsCapacityAndKeepsWhatIsUsed) {
  constexpr uint64_t kCapacity = 40'000;
  const std::string binary(1000, 'x');
  BinaryStore store(folder_, kCapacity);
  for (int key = 0; key < 100; ++key) {
    store.save(std::to_string(key), binary);
    ASSERT_LE(bytes_on_disk(), kCapacity);
    age_every_file();
    ASSERT_EQ(store.load("0"), binary);
  }
  EXPECT_EQ(store.load("1"), std::nullopt);
  EXPECT_EQ(store.load("99"), binary);
}

TEST_F(DiskCache, RemovesNoFileOfAnotherProgram) {
  BinaryStore(folder_).save("first", "binary");
  std::ofstream(kernels_ / "notes.bin") << std::string(5000, 'x');
  BinaryStore(folder_, 100).save("second", "binary");
  EXPECT_TRUE(fs::exists(kernels_ / "notes.bin"));
}

TEST_F(DiskCache, ShowsOnlyWholeFilesWhileOthersWrite) {
  constexpr size_t kBytes = 300'000;
  BinaryStore(folder_).save("key", std::string(kBytes, 'a'));
  std::atomic<int> writing{3};
  std::vector<std::thread> writers;
  for (const char letter : {'a', 'b', 'c'}) {
    writers.emplace_back([&, letter] {
      for (int n = 0; n < 30; ++n) BinaryStore(folder_).save("key", std::string(kBytes, letter));
      --writing;
    });
  }
  while (writing > 0) {
    const std::string binary = BinaryStore(folder_).load("key").value_or("?");
    EXPECT_TRUE(binary == std::string(kBytes, binary[0]));
  }
  for (std::thread& writer : writers) writer.join();
}

#ifndef _WIN32
TEST_F(DiskCache, SurvivesAKilledWriterAndClearsUpAfterIt) {
  BinaryStore(folder_).save("key", "old");
  const auto die_while_saving = [&] {
    const rlimit file_size{50'000, 50'000}, no_core{0, 0};
    setrlimit(RLIMIT_FSIZE, &file_size);
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(SIGXFSZ, SIG_DFL);
    BinaryStore(folder_).save("key", std::string(100'000, 'x'));
  };
  EXPECT_EXIT(die_while_saving(), testing::KilledBySignal(SIGXFSZ), "");
  ASSERT_GT(bytes_on_disk(), 50'000U);
  EXPECT_EQ(BinaryStore(folder_).load("key"), "old");
  BinaryStore(folder_, 40'000).save("other", "new");
  EXPECT_LT(bytes_on_disk(), 1000U);
}

TEST_F(DiskCache, IsPrivateAndIgnoresAFolderThatOthersCanWrite) {
  BinaryStore store(folder_);
  store.save("key", "binary");
  EXPECT_EQ(fs::status(kernels_).permissions(), fs::perms::owner_all);
  fs::permissions(kernels_, fs::perms::all);
  const uint64_t before = bytes_on_disk();
  store.save("other", "binary");
  EXPECT_EQ(store.load("key"), std::nullopt);
  EXPECT_EQ(bytes_on_disk(), before);
}
#endif

}  // namespace
}  // namespace clarray::runtime
