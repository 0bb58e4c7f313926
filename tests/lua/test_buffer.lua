-- The type that holds audio and filters.
local anc = require "anc"
local support = require "support"

local equal, refused = support.equal, support.refused
local tests = {}

tests["sizes make a buffer of zeros"] = function()
  equal(anc.buffer(2, 3):totable(), { { 0, 0, 0 }, { 0, 0, 0 } })
  equal(anc.buffer(0, 3).shape, { 0, 3 })
  equal(tostring(anc.buffer(2, 3)), "anc.buffer(2, 3)")
end

tests["tables, buffers and a mix of them are copied"] = function()
  local row = anc.buffer { 1, 2 }
  local copy, mixed = anc.buffer(row), anc.buffer { row, { 3, 4 } }
  row[1] = 9
  equal({ row, copy, mixed }, { { 9, 2 }, { 1, 2 }, { { 1, 2 }, { 3, 4 } } })
end

tests["values are single precision"] = function()
  equal(anc.buffer { 0.1 }, { (string.unpack("f", string.pack("f", 0.1))) })
end

tests["rows and slices share the memory"] = function()
  local whole = anc.buffer(3, 2)
  whole[1][2] = 5
  whole:slice(2)[2][1] = 7
  equal(whole, { { 0, 5 }, { 0, 0 }, { 7, 0 } })
  equal(whole:slice(4).shape, { 0, 2 })
end

tests["a view keeps its buffer alive"] = function()
  local alive = setmetatable({ anc.buffer { { 1, 2 }, { 3, 4 } } }, { __mode = "v" })
  local view = alive[1]:slice(2, 2)[1]
  collectgarbage()
  assert(alive[1])
  equal(view, { 3, 4 })
end

tests["outside its length, reading gives nil and writing is refused"] = function()
  local buffer = anc.buffer(2)
  for _, index in ipairs { 0, 3, -1, 1.5, "1", math.mininteger, math.maxinteger, 0 / 0 } do
    equal(buffer[index], nil)
    refused("outside a buffer of 2", function()
      buffer[index] = 1
    end)
  end
  refused("outside a buffer of 2", buffer.slice, buffer, 0, 1)
  refused("outside a buffer of 2", buffer.slice, buffer, 1, 3)
  refused("limit", buffer.slice, buffer, math.maxinteger, math.mininteger)
end

tests["only single numbers can be written"] = function()
  refused("must be a number", function()
    anc.buffer(2)[1] = "loud"
  end)
  refused("several axes", function()
    anc.buffer(2, 2)[1] = 0
  end)
end

tests["ragged, cyclic and wordy tables are refused"] = function()
  local cyclic = {}
  cyclic[1] = cyclic
  for _, values in ipairs { { { 1 }, { 1, 2 } }, { 1, { 1 } }, { 1, "2" }, cyclic, "12", print } do
    refused("rows of one length", anc.buffer, values)
  end
end

tests["impossible sizes are refused"] = function()
  refused("limit of 8 GiB", anc.buffer, 2 ^ 20, 2 ^ 20)
  refused("limit of 8 GiB", anc.buffer, 2 ^ 30, 2 ^ 30, 0)
  refused("limit", anc.buffer, math.maxinteger)
  refused("whole number", anc.buffer, -1)
  refused("whole number", anc.buffer, 1.5)
  refused("axes", anc.buffer, 1, 1, 1, 1, 1)
end

return tests
