// The words of HLSL and Slang, for the editor's colouring.

export const KEYWORDS = `if else for while do switch case default break continue return discard
  struct class enum typedef namespace using template typename operator this sizeof inline export
  static const extern volatile uniform groupshared shared globallycoherent precise in out inout
  row_major column_major snorm unorm unsigned nointerpolation noperspective centroid sample linear
  cbuffer tbuffer register packoffset point line triangle lineadj triangleadj
  import module let var public internal private interface extension typealias __init __include`;

const TYPE_PATTERNS = [
  /void|vector|matrix|string/,
  /(bool|u?int|dword|half|float|double|min1[026](float|u?int)|(u?int|float)\d+_t)([1-4](x[1-4])?)?/,
  /(RW|RasterizerOrdered)?(Texture|Sampler)([123]D|Cube)(MS)?(Array)?/,
  /(RW|RasterizerOrdered|Append|Consume)?(Structured|ByteAddress)?Buffer/,
  /(Constant|Texture)Buffer|ParameterBlock|Sampler(Comparison)?State|SubpassInput(MS)?/,
  /(Input|Output)Patch|(Point|Line|Triangle)Stream/,
];
export const TYPE = new RegExp(`^(${TYPE_PATTERNS.map((pattern) => pattern.source).join("|")})$`);

/** System values, whose letter case does not matter, and the descriptor heaps. */
export const BUILT_IN = /^(SV_\w+|(Resource|Sampler)DescriptorHeap)$/i;
