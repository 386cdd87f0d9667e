// Times LLVM's BitstreamWriter and BitstreamCursor for peers.rs, which builds and runs this.
//
// Arguments: RUNS RECORDS MODULES OUTPUT. RECORDS is 64-bit words: code, count, operands, and so on.
// MODULES is bitcode files, each after its length as a 64-bit word. The encoded records go to OUTPUT.
// It prints the best encoding time, the best decoding time and the decoder's checksum.
#include "llvm/Bitstream/BitstreamReader.h"
#include "llvm/Bitstream/BitstreamWriter.h"

#include <chrono>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <vector>

using namespace llvm;

static std::vector<uint8_t> readFile(const char *path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

template <class Work> static double bestSeconds(int runs, Work work) {
  double best = 1e9;
  while (runs--) {
    auto start = std::chrono::steady_clock::now();
    work();
    std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    best = std::min(best, took.count());
  }
  return best;
}

static void encode(const std::vector<uint64_t> &words, SmallVector<char, 0> &out) {
  out.clear();
  BitstreamWriter writer(out);
  writer.Emit(0xdec04342, 32);
  for (size_t at = 0; at < words.size(); at += 2 + words[at + 1])
    writer.EmitRecord(words[at], ArrayRef<uint64_t>(words.data() + at + 2, words[at + 1]));
  writer.FlushToWord();
}

static uint64_t decode(ArrayRef<uint8_t> bitcode, SmallVectorImpl<uint64_t> &operands) {
  BitstreamCursor cursor(bitcode);
  std::optional<BitstreamBlockInfo> shared;
  uint64_t sum = 0;
  cantFail(cursor.Read(32));
  while (!cursor.AtEndOfStream()) {
    BitstreamEntry entry = cantFail(cursor.advance());
    if (entry.Kind == BitstreamEntry::Record) {
      operands.clear();
      sum += cantFail(cursor.readRecord(entry.ID, operands));
      sum += operands.size() + (operands.empty() ? 0 : operands.back());
    } else if (entry.Kind == BitstreamEntry::SubBlock && entry.ID == bitc::BLOCKINFO_BLOCK_ID) {
      shared = cantFail(cursor.ReadBlockInfoBlock());
      cursor.setBlockInfo(&*shared);
    } else if (entry.Kind == BitstreamEntry::SubBlock) {
      cantFail(cursor.EnterSubBlock(entry.ID));
    }
  }
  return sum;
}

int main(int argc, char **argv) {
  if (argc != 5)
    return 2;
  int runs = atoi(argv[1]);
  std::vector<uint8_t> records = readFile(argv[2]), modules = readFile(argv[3]);
  std::vector<uint64_t> words(records.size() / 8);
  memcpy(words.data(), records.data(), records.size());

  SmallVector<char, 0> out;
  double encoding = bestSeconds(runs, [&] { encode(words, out); });
  std::ofstream(argv[4], std::ios::binary).write(out.data(), out.size());

  SmallVector<uint64_t, 64> operands;
  uint64_t sum = 0;
  double decoding = bestSeconds(runs, [&] {
    sum = 0;
    for (uint64_t at = 0, size = 0; at < modules.size(); at += 8 + size) {
      memcpy(&size, &modules[at], 8);
      sum += decode({&modules[at + 8], size}, operands);
    }
  });
  printf("%.9f %.9f %llu\n", encoding, decoding, (unsigned long long)sum);
}
