-- Usage: stream.lua CALLS SAVED_THING FOLDER BLOCK
-- Streams that folder's two files through the thing, and prints the seconds that it took.
local anc = require "anc"

local thing, folder, block = anc.load(arg[2]), arg[3], math.tointeger(arg[4])
local firsts, rate = anc.read(folder .. "/first.wav")
local seconds = anc.read(folder .. "/second.wav")
local outputs = anc.buffer(#firsts)
local blocks = {}
for at = 1, #firsts, block do
  local last = at + block - 1
  blocks[#blocks + 1] = { firsts:slice(at, last), seconds:slice(at, last), outputs:slice(at, last) }
end

local stream = arg[1] == "plant" and thing:stream()
local start = os.clock()
for _, signals in ipairs(blocks) do
  local first, second, output = signals[1], signals[2], signals[3]
  if stream then
    stream:reference(first, output)
    stream:process(output, second, output)
  elseif arg[1] == "halves" then
    thing:render(first, output)
    thing:adapt(second)
  else
    thing:process(first, second, output)
  end
end
print(os.clock() - start)
anc.write(folder .. "/output.wav", outputs, rate)
