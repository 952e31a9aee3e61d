-- SPDX-License-Identifier: MIT
-- usage: lua lua-load.lua ROUNDS. Trees, strings, patterns and a sort, with the collector running.
local function tree(depth)
  return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) }
end

local function size(node)
  return node[1] and 1 + size(node[1]) + size(node[2]) or 1
end

local total = 0
for round = 1, tonumber(arg[1]) do
  local words = {}
  for i = 1, 1000 do
    words[i] = string.format("%x-%d", i * 7919 % 1009, round)
  end
  table.sort(words)
  total = total + size(tree(10)) + select(2, table.concat(words, " "):gsub("%a+", string.upper))
end
print(total)
