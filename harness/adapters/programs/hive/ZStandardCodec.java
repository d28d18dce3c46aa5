package org.apache.hadoop.io.compress;

import com.github.luben.zstd.ZstdInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Stands in for Hadoop's codec, which needs a native library that a cluster has and its jars do not. It only reads. */
public final class ZStandardCodec extends DefaultCodec {
  @Override
  public CompressionInputStream createInputStream(InputStream compressed, Decompressor unused) throws IOException {
    return new CompressionInputStream(new ZstdInputStream(compressed)) {
      @Override
      public int read() throws IOException {
        return in.read();
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        return in.read(into, offset, length);
      }

      @Override
      public void resetState() {}
    };
  }
}
