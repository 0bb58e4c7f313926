-- Sound files and test noises.
local anc = require "anc"
local support = require "support"

local equal, refused = support.equal, support.refused
local tests = {}

local function exists(path)
  local file <close> = io.open(path)
  return file ~= nil
end

--- A 16-bit stereo WAV file at 8 kHz, written without the library.
local function wav(...)
  local path, data = support.file ".wav", string.pack("<" .. ("i2"):rep(select("#", ...)), ...)
  local format = string.pack("<I2 I2 I4 I4 I2 I2", 1, 2, 8000, 32000, 4, 16)
  local body = string.pack("<c4 c4 s4 c4 s4", "WAVE", "fmt ", format, "data", data)
  local file <close> = assert(io.open(path, "wb"))
  file:write(string.pack("<c4 s4", "RIFF", body))
  return path
end

tests["PCM is scaled to one"] = function()
  local path = wav(16384, -32768, 0, 8192)
  equal({ anc.read(path) }, { { { 0.5, -1 }, { 0, 0.25 } }, 8000 })
  equal(anc.read(path, { channel = 1 }), { -1, 0.25 })
end

tests["a written file holds the samples as PCM"] = function()
  local path = support.file ".wav"
  anc.write(path, { 0.5, -0.25 }, 8000, { encoding = "pcm16" })
  local file <close> = assert(io.open(path, "rb"))
  equal(file:read("a"):sub(-12), string.pack("<c4 I4 i2 i2", "data", 4, 16384, -8192))
end

tests["a reader gives the file in blocks"] = function()
  local reader <close>, blocks = anc.Reader(wav(0, 8192, 16384, 0, -8192, 0)), {}
  for block in reader:blocks(2) do
    blocks[#blocks + 1] = block
  end
  equal(blocks, { { { 0, 0.25 }, { 0.5, 0 } }, { { -0.25, 0 } } })
  equal({ reader.rate, reader.channels, #reader:read(5) }, { 8000, 2, 0 })
  refused("frames must be a whole number", reader.read, reader, { 1, 2 })
end

tests["a writer's file appears when it is closed"] = function()
  local path = support.file ".wav"
  do
    local writer <close> = anc.Writer(path, 8000, { channels = 2 })
    writer:write { { 0.5, 0.25 } }
    writer:write(anc.buffer(1, 2))
    assert(not exists(path))
  end
  equal(anc.read(path), { { 0.5, 0.25 }, { 0, 0 } })
end

tests["a writer whose block fails leaves no file"] = function()
  local path = support.file ".wav"
  refused("NaN", function()
    local writer <close> = anc.Writer(path, 8000)
    writer:write { 0.5 }
    writer:write { 0 / 0 }
  end)
  assert(not exists(path))
end

tests["noise has the given level, and the given duration at any rate"] = function()
  local noise = anc.noise("white", 1, { rate = 8000, level = 0.5, seed = 7 })
  equal({ #noise, support.power(noise) }, { 8000, 0.25 }, 0.01)
  equal(#anc.resample(noise, 8000, 44100), 44100)
end

return tests
