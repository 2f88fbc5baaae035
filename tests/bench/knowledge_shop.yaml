# A shop's wiki and 60 questions about it, half in Chinese. Entries, questions and labels are model-written.
# Each question is asked as a developer would, not in the entry's own words. Some are in the other language than their
# entry, and can reach it only through the glossary.
glossary:
  - [退款, Refund, Money returned to a customer for an order.]
  - [库存, Inventory, The goods that a warehouse holds.]
  - [优惠券, Coupon, A code that lowers the price of an order.]
  - [发票, Invoice, The tax document for a paid order.]
  - [对账, Reconciliation, Comparing our payment records with the provider's.]
  - [幂等, Idempotency, Doing a thing twice has the effect of doing it once.]
  - [限流, Rate limit, A cap on requests from one caller.]
  - [购物车, Cart, What a customer means to buy.]
  - [积分, Loyalty points, What members earn by buying.]
  - [运费, Shipping fee, What delivery costs the customer.]
  - [密码, Password, What a customer signs in with.]
  - [缓存, Cache, A fast copy of data that lives elsewhere.]
entries:
  refund-window: [decision, Refund window, "A customer may request a refund up to 14 days after delivery. After that the payment provider has settled, and support must issue store credit instead."]
  partial-refund: [entity, PartialRefund, "Returns money for some lines of an order. Discounts are spread over the lines in proportion to price. The sum of all partial refunds can never exceed the captured amount."]
  money-cents: [rule, Money is stored in minor units, "Amounts are 64-bit integers of cents with an ISO currency code. Floating point is forbidden, because rounding errors broke the ledger. Use banker's rounding when dividing."]
  idempotency: [decision, Idempotency keys, "Every POST that charges a card carries an Idempotency-Key header. The server keeps the first response for 24 hours and replays it, so a retried request does not charge twice."]
  webhook-retry: [module, WebhookDispatcher, "Delivers events to merchants' endpoints. A failed delivery is retried with exponential backoff, eight attempts over three days, and then parked in the dead letter queue."]
  webhook-signing: [rule, Webhook signatures, "Each payload is signed with HMAC-SHA256 and a timestamp. Receivers must verify the signature in constant time and reject anything older than five minutes."]
  password-hashing: [rule, Password storage, "Passwords are hashed with Argon2id and a per-user salt. Old bcrypt hashes are upgraded at the next successful login."]
  session-tokens: [decision, Access token lifetime, "JWT access tokens expire after 15 minutes. Refresh tokens rotate on each use, and reuse of an old one signs the user out everywhere."]
  rate-limit: [module, Gateway rate limiter, "A token bucket allows each API key 100 requests a second. Over the limit the gateway answers 429 with Retry-After."]
  migrations: [rule, Online schema changes, "Never rename or drop a column in one release. Expand, backfill, switch reads, then contract. Build indexes concurrently so that the table is not locked."]
  outbox: [decision, Transactional outbox, "Services do not publish to Kafka directly. The event is inserted in the same database transaction as the change, and a relay sends it, so no message is lost in a crash."]
  pagination: [rule, Cursor pagination, "List endpoints page with an opaque cursor, never OFFSET, which grows slow on deep pages and skips rows when data changes. The largest page is 200 items."]
  timezones: [rule, Timestamps, "Store and send times in UTC as RFC 3339. Convert to the customer's time zone only when displaying. Daily reports cut off at midnight Shanghai time."]
  feature-flags: [module, FeatureFlagClient, "Turns features on for a percentage of users, with a kill switch. A flag must be removed within 90 days of full rollout."]
  pii-logs: [rule, Personal data in logs, "Phone numbers, email addresses and card numbers are masked before logging. Logs are retained for 30 days."]
  image-upload: [module, Product image pipeline, "Sellers upload photos straight to S3 with a presigned URL, at most 10 MB. A worker strips EXIF and makes WebP thumbnails in three sizes."]
  search-index: [module, CatalogSearchIndexer, "Copies product changes to Elasticsearch every ten seconds. A full reindex builds a new index and swaps the alias, with no downtime."]
  circuit-breaker: [decision, Calls to the payment provider, "Requests time out after three seconds. When half of them fail, the circuit breaker opens for 30 seconds and traffic falls back to the second acquirer."]
  rollback: [note, Rolling back a release, "Deploys are canaries at 5% for ten minutes. If the error rate doubles, run deployctl undo; the previous image is always kept warm."]
  account-deletion: [decision, Erasing a customer, "Under GDPR a deleted account is anonymised after a 30 day grace period. Orders and invoices stay for ten years for tax reasons."]
  stock-reserve: [decision, 库存预占, "下单时先预占库存，支付成功后才真正扣减。使用 Redis 的 Lua 脚本保证原子性，防止超卖。"]
  order-timeout: [decision, 订单超时关闭, "未支付的订单在三十分钟后自动取消，由延迟队列触发，同时释放预占的库存并退回优惠券。"]
  order-states: [entity, 订单状态机, "OrderStateMachine 定义了待支付、已支付、已发货、已完成、已取消五种状态。已发货的订单不能取消，只能走售后流程。"]
  coupon-stacking: [rule, 优惠券叠加规则, "每个订单最多使用一张平台券和一张店铺券。先计算店铺券，再计算平台券。秒杀商品不参与任何优惠。"]
  invoice-red: [module, 发票红冲, "已开具的电子发票不能修改。抬头或税号有误时，先开红字发票冲销原票，再重新开具。"]
  reconciliation: [module, 每日对账任务, "ReconcileJob 每天凌晨两点下载支付渠道的账单，与本地流水逐笔比对。金额不一致的记录进入差错池，由财务人工处理。"]
  cart-merge: [decision, 购物车合并, "游客的购物车保存在浏览器本地。登录后与账号里的购物车合并，相同商品取较大的数量，上限为一百二十种商品。"]
  points-expiry: [rule, 积分有效期, "会员每消费一元获得一个积分，次年年底过期清零。抵扣时优先使用最早到期的积分。"]
  shipping-fee: [module, 运费模板, "按首重和续重计费。订单满九十九元包邮，新疆和西藏等偏远地区除外。"]
  cache-penetration: [decision, 商品详情缓存, "采用先更新数据库再删除缓存的策略。过期时间加随机抖动以避免雪崩，不存在的商品用布隆过滤器拦截以避免穿透。"]
  sharding: [decision, 订单分库分表, "订单表按买家编号哈希拆成十六个库、每库六十四张表。卖家维度的查询走异构索引，禁止跨库关联。"]
  snowflake: [module, 分布式编号生成, "IdGenerator 使用雪花算法生成全局唯一的订单号。发现时钟回拨超过五毫秒就拒绝发号并告警。"]
  sms-code: [rule, 短信验证码, "验证码为六位数字，五分钟内有效。同一手机号每分钟只能发送一次，每天最多十次，连续输错五次即失效。"]
  flash-sale: [module, 秒杀系统, "活动开始前把商品预热到内存。请求先经过排队削峰，每个用户限购一件，疑似脚本的流量会被要求滑块验证。"]
  split-order: [decision, 拆单规则, "商品来自不同仓库或不同商家时，支付后拆成多个子订单分别发货。冷链商品总是单独成包。"]
  settlement: [module, 商家结算, "买家确认收货七天后，货款扣除百分之五的佣金转入商家余额。商家可以在工作日申请提现。"]
  review-audit: [module, 评价审核, "用户评价先经过敏感词过滤和图片识别，可疑内容转人工复核。商家不能删除差评，但可以回复一次。"]
  address: [entity, 收货地址, "ShippingAddress 包含省、市、区和详细地址。下单时保存快照，之后修改地址簿不影响已有订单。"]
  oncall: [note, 故障分级与值班, "支付不可用属于一级故障，值班人员须在五分钟内响应，并在两个工作日内提交复盘报告。"]
  backup: [note, 数据库备份, "每天做一次全量备份，日志持续归档，可以恢复到三十五天内的任意时间点。每季度做一次恢复演练。"]
questions:
  How long does a customer have to ask for a refund?: refund-window
  Can we refund only one item of an order?: partial-refund
  Is it OK to use a float for prices?: money-cents
  How do we avoid charging someone twice when the client retries?: idempotency
  What happens when a merchant's webhook endpoint is down?: webhook-retry
  How should a receiver verify that an event came from us?: webhook-signing
  Which hash algorithm is used for user passwords?: password-hashing
  When does a JWT expire?: session-tokens
  Why am I getting HTTP 429?: rate-limit
  What is the safe way to rename a database column?: migrations
  How do I publish a Kafka message without losing it?: outbox
  Should my list API use offset and limit?: pagination
  What time zone do we keep dates in?: timezones
  How can I release a feature to 10% of users?: feature-flags
  May I log a customer's email?: pii-logs
  What is the maximum size of a product photo?: image-upload
  How to rebuild the Elasticsearch index: search-index
  What if the payment provider is timing out?: circuit-breaker
  How do I undo a bad deploy?: rollback
  A user wants their account deleted. What do we keep?: account-deletion
  where is the dispatcher: webhook-retry
  order state machine: order-states
  What does the id generator do?: snowflake
  When is inventory deducted?: stock-reserve
  Can two coupons be combined?: coupon-stacking
  How do I correct an invoice?: invoice-red
  When does reconciliation run?: reconciliation
  Do loyalty points expire?: points-expiry
  How is the shipping fee calculated?: shipping-fee
  What happens to a guest's cart after signing in?: cart-merge
  怎么防止商品超卖？: stock-reserve
  用户一直不付款，订单多久会被取消？: order-timeout
  发货之后还能取消订单吗？: order-states
  两张优惠券能一起用吗？: coupon-stacking
  发票抬头写错了怎么办？: invoice-red
  渠道账单和我们的金额对不上怎么处理？: reconciliation
  没登录时加的购物车，登录以后还在吗？: cart-merge
  会员积分什么时候过期？: points-expiry
  买多少钱可以包邮？: shipping-fee
  缓存雪崩是怎么避免的？: cache-penetration
  订单表是按什么分片的？: sharding
  订单号是如何生成的？: snowflake
  一个手机号一天能发几条短信？: sms-code
  秒杀时怎么扛住大流量？: flash-sale
  为什么一个订单分成了好几个包裹？: split-order
  商家什么时候能拿到货款？: settlement
  卖家可以删掉差评吗？: review-audit
  改了地址会影响已经下的单吗？: address
  支付挂了算几级故障？: oncall
  误删了数据能恢复吗？: backup
  时钟回拨: snowflake
  佣金比例: settlement
  Redis里的库存什么时候扣？: stock-reserve
  退款的期限是几天？: refund-window
  支付接口怎么保证幂等？: idempotency
  网关的限流阈值是多少？: rate-limit
  用户密码是怎么存的？: password-hashing
  Webhook失败后会重试吗？: webhook-retry
  JWT多久过期？: session-tokens
  数据库能直接删字段吗？: migrations
