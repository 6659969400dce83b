/**
 * What cards call their blocks and fields, in the languages that they are mostly written in. Structure finds a block;
 * words say what it is for. A block that has none of them is judged by its values alone.
 */

type Test = (text: string) => boolean;

/** Puts spaces into `StatusBlock` and `status_block`. */
const spaced = (name: string): string => name.replace(/([a-z])([A-Z])|_/g, '$1 $2');

/** Finds whole words of the first list, in which `_` is a space and `*` any ending, and any text of the second. */
function anyWord(whole: string, anywhere: string): Test {
  const words = whole
    .trim()
    .replace(/\s+/g, '|')
    .replaceAll('_', ' ')
    .replaceAll('*', String.raw`\p{L}*`);
  const regex = new RegExp(`(?<!\\p{L})(?:${words})s?(?!\\p{L})|${anywhere.trim().replace(/\s+/g, '|')}`, 'iu');
  return (text) => text !== '' && regex.test(spaced(text));
}

/** The name of a whole block of state. */
export const namesPanel = anyWord(
  `status* stat state tracker hud info infobox infoboard panel dashboard inventory sheet quest objective vitals party
  estado estadística état statut statistique zustand stato statistiche inventario inventário inventaire inventar
  ekwipunek durum envanter trạng_thái статус* состояние инвентарь характеристики стан`,
  '状态 狀態 状態 面板 属性 屬性 背包 物品栏 信息栏 ステータス 所持品 상태 스탯 인벤토리 สถานะ الحالة स्थिति',
);

/** A field that says when and where. A summary has these too. */
export const namesSetting = anyWord(
  `time date day season weather location place scene temperature turn present hora fecha día lugar ubicación clima
  local data dia heure jour lieu météo zeit uhrzeit datum ort wetter ora luogo meteo czas miejsce pogoda godzina saat
  zaman tarih konum yer hava waktu lokasi tempat cuaca thời_gian địa_điểm thời_tiết tijd plaats время дата день место
  локация погода час місце`,
  `时间 時間 時刻 日時 日期 日付 地点 地點 位置 场景 場景 場所 現在地 天气 天氣 天気 季节 在场 시간 시각 날짜 장소 위치 날씨
  เวลา สถานที่ الوقت المكان الموقع समय स्थान 📍 🗺 📅 🗓 📆 ⏰ ⌚ 🌡 [🕐-🕧] 🕰 [🌤-🌩] ☀ ⛅`,
);

/** A character's unspoken thoughts. */
export const namesVoice = anyWord(
  `thought inner monologue mind os pensamiento pensamento pensée gedanke* pensier* myśl* düşünce* pikiran suy_nghĩ
  мысл* думк*`,
  '想法 内心 內心 心声 心聲 心理 心里话 独白 本音 心の声 속마음 생각 ความคิด أفكار विचार 💭',
);

/** A field that says how one person looks or feels. */
const namesLook = anyWord(
  `mood emotion feeling outfit clothing clothes attire wearing appearance position pose posture stance intent affection
  affinity trust love relationship arousal ánimo humor ropa atuendo afecto confianza roupa afeto humeur tenue confiance
  stimmung kleidung zuneigung vertrauen umore abbigliamento fiducia nastrój ubiór ruh_hali kıyafet suasana_hati pakaian
  tâm_trạng trang_phục настро* одежда одяг доверие отношени* поза внешность`,
  `心情 情绪 情緒 気分 感情 好感 信任 信頼 关系 關係 関係 服装 服裝 衣着 衣著 穿着 穿戴 外貌 姿势 姿态 기분 감정 호감 복장 의상 관계
  อารมณ์ المزاج 👗 👕`,
);

/** A field that says what a person or a party has, or is after. */
const namesMeans = anyWord(
  `goal plan condition health hp mp sp xp exp mana stamina energy gold money coin credit level stress sanity item
  equipment carrying hunger thirst fatigue effect reputation salud vida dinero oro objetivo saúde santé objectif
  gesundheit ziel salute zdrowie sağlık здоров* цель`,
  '目标 体力 體力 生命 金钱 所持金 修为 境界 체력 الصحة स्वास्थ्य ❤ 💰 🎒',
);

export const namesPersonal: Test = (text) => namesLook(text) || namesVoice(text);
export const namesTrait: Test = (text) => namesLook(text) || namesMeans(text);

/** A field that says how someone is. The next copy replaces it. */
export const namesCondition: Test = (text) => namesTrait(text) || namesVoice(text) || namesPanel(text);
export const namesState: Test = (text) => namesSetting(text) || namesCondition(text);

/** A field that some cards use for a few words of state, and others for the story itself. */
export const namesTelling = anyWord(
  `action description scene situation event result outcome reaction acción descripción escena ação descrição scène
  aktion handlung beschreibung azione descrizione действи* описание сцена`,
  '动作 動作 行动 行動 行为 描述 描写 场景 情景 행동 묘사',
);

/** The story itself, or a heading in it. */
export const namesStory = anyWord(
  `chapter act verse stanza canto episode prologue epilogue dear p\\.?s narrator narration story narrative prose
  maintext dialogue dialog speech response reply poem song lyrics says said capítulo narración diálogo historia chapitre
  récit kapitel erzählung capitolo глава повествование реплика диалог`,
  '第.{1,5}[章幕话話回] 正文 旁白 对话 對話 对白 台词 台詞 叙述 本文 セリフ 地の文 대사 본문 서술',
);

/** What happened in one turn. */
export const namesSummary = anyWord(
  `summary summaries recap synopsis abstract digest chronicle so_far resumen resumo résumé zusammenfassung riassunto
  podsumowanie özet ringkasan tóm_tắt итог* сводка резюме пересказ кратко*`,
  '摘要 总结 總結 小结 概要 梗概 纪要 回顾 提要 要約 あらすじ まとめ 요약 줄거리',
);

/** Something that a character wrote or sent. */
export const namesWriting = anyWord(
  `letter diary journal mail email e-mail sms text_message texts inbox dm tweet forum newspaper headline telegram
  carta diario diário lettre brief tagebuch lettera письмо дневник`,
  '日记 日記 书信 信件 来信 邮件 短信 私信 微信 朋友圈 论坛 论壇 帖子 弹幕 评论 小剧场 手紙 メール 掲示板 편지 일기 문자 댓글',
);

/** A record, unless the block is plainly state: "Quest log" and "Recent events" are parts of many a panel. */
export const namesLog = anyWord(
  `log event plot memory memories history timeline note message msg phone chat post feed comment news codex lore entry terminal
  mensaje registro evento mensagem événement nachricht* ereignis* protokoll событи* сообщени* журнал запись`,
  '事件 剧情 劇情 情节 记忆 記憶 记录 記録 日志 消息 手机 聊天 新闻 出来事 ログ メッセージ 사건 기록 메시지',
);

/** Something that happened once: a gain, a roll, a first meeting. */
export const namesOccasion = anyWord(
  `change delta gained acquired obtained unlocked earned loot reward achievement level_up roll dice dc new first_met
  dossier discovered found clue cambio nuev[oa] tirada nouveau nouvelle neue* änderung* изменени* нов(?:ый|ая|ое) получен* бросок`,
  '变化 變化 変化 变动 获得 獲得 入手 解锁 成就 检定 判定 骰 线索 新角色 新人物 登场 登場 档案 图鉴 변화 획득 판정 신규 🆕 🎲 🏆',
);

/** The title of something other than state, of which every copy matters. */
export const namesRecord: Test = (text) =>
  !namesPanel(text) && [namesSummary, namesWriting, namesLog, namesOccasion].some((names) => names(text));

/** A field that describes someone or something once and for all. */
export const namesProfile = anyWord(
  `age role occupation job race species gender personality background backstory rarity type value edad ocupación idade âge
  métier alter beruf età возраст раса профессия`,
  '年龄 年齡 年齢 身份 职业 職業 种族 種族 性别 性別 性格 背景 品质 稀有 나이 직업 종족 성격',
);

export const namesChoices = anyWord(
  `choice option branches cyoa suggestion suggested next_move next_step next_action possible_action available_action
  opcion* opción opç* choix auswahl optionen scelt[ae] opzion* wybór opcje seçenek* pilihan lựa_chọn выбор вариант*`,
  '选项 選項 选择 選択肢 分支 行动建议 下一步 선택지',
);

export const namesReasoning = anyWord(
  'think thinking reasoning scratchpad cot chain_of_thought thought_process razonamiento raisonnement рассуждени*',
  '思考 思维链 思維鏈 推理 추론',
);

/** Text that may be the model's reasoning, but may as well be a character's. */
export const namesMusing = anyWord('thought analysis plan planning reflection draft checklist', '分析 构思 草稿');

/** Instructions for a script: variables to set, or a picture to draw. */
export const namesMachinery = anyWord('variable var table_edit img image pic imgthink sd_prompt', '变量 變量 生图');

/** A field of one roll, blow or purchase. A block of state may have one too, but not several. */
export const namesDeal = anyWord(
  'roll rolled dc damage attacker defender result outcome round bought sold paid buyer seller price cost',
  '检定 判定 骰 伤害 结果 結果 回合 价格 购买 ダメージ 결과 🎲',
);

/** A count of those who saw a post or a stream. */
export const namesAudience = anyWord(
  'viewer views likes repost retweet upvote replies comments',
  '观众 在线人数 点赞 转发 弹幕 评论 視聴者 いいね 시청자 조회 🔁',
);

/** A field that numbers the copies. */
export const namesSerial: Test = (text) => /^(?:no|number|id|index|entry|turn|编号|序号|番号)$/i.test(text);

/** A field that heads a letter or a text message. */
export const namesAddress: Test = (text) =>
  /^(?:from|to|cc|re|subject|sender|de|para|asunto|à|objet|von|an|betreff|от|кому|тема|发件人|收件人|差出人)$/iu.test(
    text,
  );

/** Whether someone speaks in the first or second person. */
export const soundsSpoken = anyWord(
  'i(?!s) you we me my your our ur im lol ok okay yes yeah yo tú te je tu nous vous ich du wir я ты мы вы eu você',
  '我 你 吗 吧 呢 私 僕 俺 です ます',
);

/** Whether a fence's language is a programming language, whose assignments are not fields. */
export const namesCode: Test = (text) =>
  /^(?:py|python|js|javascript|ts|typescript|c|cpp|csharp|java|go|rust|lua|sh|bash|sql)$/i.test(text);
